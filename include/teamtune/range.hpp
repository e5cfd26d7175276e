#pragma once

// Everything a workload with a RangePolicy needs.

#include <teamtune/detail/range_policy.hpp>
#include <teamtune/kernel_problem.hpp>

namespace teamtune {
namespace detail {

template <class Policy, class Functor, class Result>
class RangeKernelOf final : public RangeKernel {
 public:
  RangeKernelOf(const Policy& policy, const Functor& functor, const Result& result)
      : policy_(policy), functor_(functor), result_(result) {}

  Span span() const override { return span_of(policy_, !std::is_same_v<Result, NoResult>); }
  void launch(const std::string& label, const RangeShape& shape) const override {
    with_range_shape(policy_, shape, [&](const auto& policy) { launch_pattern(label, policy, functor_, result_); });
  }

 private:
  Policy policy_;
  Functor functor_;
  Result result_;
};

}  // namespace detail

/// From `range_for` or `range_reduce`. Like a Launch, it has `before` and `after`.
using RangeLaunch = detail::PolicyLaunch<detail::RangeKernel>;

/// A `parallel_for` over your own policy, which is the default.
template <class... Traits, class Functor>
RangeLaunch range_for(const Kokkos::RangePolicy<Traits...>& policy, const Functor& functor) {
  using Kernel = detail::RangeKernelOf<Kokkos::RangePolicy<Traits...>, Functor, detail::NoResult>;
  return RangeLaunch(std::make_shared<Kernel>(policy, functor, detail::NoResult()));
}

/// A `parallel_reduce` over it, into a View or a reducer such as Kokkos::Max.
template <class... Traits, class Functor, class Result>
RangeLaunch range_reduce(const Kokkos::RangePolicy<Traits...>& policy, const Functor& functor, const Result& result) {
  detail::require_verifiable<Result>();
  using Kernel = detail::RangeKernelOf<Kokkos::RangePolicy<Traits...>, Functor, Result>;
  return RangeLaunch(std::make_shared<Kernel>(policy, functor, result));
}

/// One problem of a workload that launches a RangePolicy.
class RangeProblem : public KernelProblem {
 public:
  using KernelProblem::KernelProblem;

  static const detail::Kind& kind() { return detail::range_kind(); }

  /// Measures the configs and returns when the problem is done, so `factory` may capture by reference.
  void tune(const std::function<RangeLaunch(const Config&)>& factory) {
    detail::tune_range(setup(), finished_spec(), factory);
  }
};

}  // namespace teamtune
