#pragma once

#include <string>
#include <teamtune/config.hpp>
#include <teamtune/errors.hpp>

#include "platform/runtime.hpp"
#include "support/text.hpp"

namespace teamtune {

/// Kokkos throws for some launches that it calls legal. Those are skips, unless the device has faulted.
template <class Step>
auto skip_on_exception(const Step& step) {
  try {
    return step();
  } catch (const Skip&) {
    throw;
  } catch (const InputError&) {
    throw;
  } catch (const std::exception& error) {
    require_healthy_device();
    throw Skip("it threw: " + std::string(trim(error.what())));
  }
}

/// A workload's factory under the same rule. It must outlive the result.
template <class Factory>
auto guarded(const Factory& factory) {
  return [&factory](const Config& config) { return skip_on_exception([&] { return factory(config); }); };
}

}  // namespace teamtune
