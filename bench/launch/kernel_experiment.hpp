#pragma once

#include <functional>
#include <string>
#include <teamtune/detail/kernel_spec.hpp>

#include "measure/experiment.hpp"

namespace teamtune {

/// A config that is ready to launch.
struct Bound {
  /// Launches once, and does not fence.
  std::function<void()> launch;
  /// Whether it does no more than queue work on a GPU, whose clock can then time it.
  bool only_queues = false;
  /// As in Trial.
  bool runs_host_code = true;
};

/// Binds a config under a label, or throws Skip.
using BindLaunch = std::function<Bound(const Settings&, const std::string&)>;

/// For every kind that runs on the default execution space: times its launches, and checks the outputs.
void tune_kernel(const Setup& setup, const detail::KernelSpec& spec, const std::function<Space()>& make_space,
                 const BindLaunch& bind);

}  // namespace teamtune
