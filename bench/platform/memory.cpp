#include <fmt/format.h>

#include <teamtune/errors.hpp>
#include <teamtune/memory.hpp>

#include "platform/host.hpp"
#include "platform/runtime.hpp"
#include "support/text.hpp"

namespace teamtune {
namespace {

void require(const std::string& what, double bytes, const char* where, double available) {
  if (bytes <= available) return;
  throw InputError(
      fmt::format("{} needs {} of {}, and {} is available", what, format_bytes(bytes), where, format_bytes(available)));
}

}  // namespace

void require_host_memory(const std::string& what, double bytes) {
  require(what, bytes, "memory", available_host_bytes());
}

void require_memory(const std::string& what, double bytes) {
  if (backend().is_host()) {
    require_host_memory(what, bytes);
  } else {
    require(what, bytes, "GPU memory", static_cast<double>(kokkos().gpu_memory().free_bytes));
  }
}

}  // namespace teamtune
