#pragma once

#include <functional>
#include <string>
#include <teamtune/detail/kernel_spec.hpp>

#include "measure/experiment.hpp"

namespace teamtune {

/// Makes a config ready to launch under a label, or throws Skip. The result launches once, and does not fence.
using BindLaunch = std::function<std::function<void()>(const Settings&, const std::string&)>;

/// For every kind that runs on the default execution space: times its launches, and checks the outputs. A GPU's clock
/// does the timing while `only_queues` says that the launches bound so far do no more than queue kernels.
void tune_kernel(const Setup& setup, const detail::KernelSpec& spec, const std::function<Space()>& make_space,
                 const BindLaunch& bind, const std::function<bool()>& only_queues = {});

}  // namespace teamtune
