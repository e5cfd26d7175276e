#pragma once

#include <functional>
#include <teamtune/config.hpp>
#include <teamtune/detail/kernel_spec.hpp>

namespace teamtune::detail {

using CallFactory = std::function<std::function<void()>(const Config&)>;

const Kind& call_kind();
void tune_call(const Setup& setup, const KernelSpec& spec, const CallFactory& factory);

}  // namespace teamtune::detail
