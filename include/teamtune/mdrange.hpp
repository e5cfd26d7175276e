#pragma once

// Everything a workload with an MDRangePolicy needs.

#include <teamtune/detail/mdrange_policy.hpp>
#include <teamtune/kernel_problem.hpp>

namespace teamtune {
namespace detail {

template <class Policy, class Functor, class Result>
class MDRangeKernelOf final : public MDRangeKernel {
 public:
  MDRangeKernelOf(const Policy& policy, const Functor& functor, const Result& result)
      : policy_(policy), functor_(functor), result_(result) {}

  Box box() const override { return box_of(policy_, functor_, result_); }
  void launch(const std::string& label, const PerDimension& tile) const override {
    launch_pattern(label, with_tile(policy_, tile), functor_, result_);
  }

 private:
  Policy policy_;
  Functor functor_;
  Result result_;
};

}  // namespace detail

/// From `mdrange_for` or `mdrange_reduce`. Like a Launch, it has `before` and `after`.
using MDRangeLaunch = detail::PolicyLaunch<detail::MDRangeKernel>;

/// A `parallel_for` over your own policy. Its tile, or Kokkos's if it has none, is the default.
template <class... Traits, class Functor>
MDRangeLaunch mdrange_for(const Kokkos::MDRangePolicy<Traits...>& policy, const Functor& functor) {
  using Kernel = detail::MDRangeKernelOf<Kokkos::MDRangePolicy<Traits...>, Functor, detail::NoResult>;
  return MDRangeLaunch(std::make_shared<Kernel>(policy, functor, detail::NoResult()));
}

/// A `parallel_reduce` over it, into a View or a reducer such as Kokkos::Max.
template <class... Traits, class Functor, class Result>
MDRangeLaunch mdrange_reduce(const Kokkos::MDRangePolicy<Traits...>& policy, const Functor& functor,
                             const Result& result) {
  detail::require_verifiable<Result>();
  using Kernel = detail::MDRangeKernelOf<Kokkos::MDRangePolicy<Traits...>, Functor, Result>;
  return MDRangeLaunch(std::make_shared<Kernel>(policy, functor, result));
}

/// One problem of a workload that launches an MDRangePolicy of this rank.
template <int Rank>
class MDRangeProblem : public KernelProblem {
  static_assert(Rank >= 2 && Rank <= detail::max_rank, "an MDRangePolicy has a rank from 2 to 6");

 public:
  using KernelProblem::KernelProblem;

  static const detail::Kind& kind() { return detail::mdrange_kind(Rank); }

  /// Measures the configs and returns when the problem is done, so `factory` may capture by reference.
  void tune(const std::function<MDRangeLaunch(const Config&)>& factory) {
    detail::tune_mdrange(setup(), finished_spec(), Rank, factory);
  }
};

}  // namespace teamtune
