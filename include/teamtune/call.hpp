#pragma once

// Everything a workload needs to tune any callable: a library call, or several kernels in a row.

#include <Kokkos_Core.hpp>
#include <teamtune/detail/kinds.hpp>
#include <teamtune/kernel_problem.hpp>

namespace teamtune {

/// What is timed, between fences.
using Call = std::function<void()>;

/// One problem of a workload whose only config axes are those that it declares with `.option()`.
class CallProblem : public KernelProblem {
 public:
  using KernelProblem::KernelProblem;

  static const detail::Kind& kind() { return detail::call_kind(); }

  /// Measures the configs and returns when the problem is done, so `factory` may capture by reference. The factory
  /// reads the options, and the Call that it returns holds their values.
  void tune(const std::function<Call(const Config&)>& factory) { detail::tune_call(setup(), finished_spec(), factory); }
};

}  // namespace teamtune
