#pragma once

#include <teamtune/detail/kernel_spec.hpp>
#include <teamtune/launch.hpp>

namespace teamtune::detail {

const Kind& team_kind();
void tune_team(const Setup& setup, const KernelSpec& spec, const LaunchFactory& factory);

}  // namespace teamtune::detail
