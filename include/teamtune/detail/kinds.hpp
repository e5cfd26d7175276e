#pragma once

// The kinds of workload that run on the default execution space.

#include <functional>
#include <teamtune/config.hpp>
#include <teamtune/detail/kernel_spec.hpp>
#include <teamtune/launch.hpp>

namespace teamtune::detail {

const Kind& team_kind();
const Kind& range_kind();
const Kind& mdrange_kind(int rank);
const Kind& call_kind();

/// For the first three.
void tune_launch(const Setup& setup, const KernelSpec& spec, const LaunchFactory& factory);

using CallFactory = std::function<std::function<void()>(const Config&)>;
void tune_call(const Setup& setup, const KernelSpec& spec, const CallFactory& factory);

}  // namespace teamtune::detail
