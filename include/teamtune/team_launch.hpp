#pragma once

#include <memory>
#include <teamtune/config.hpp>
#include <teamtune/detail/pattern.hpp>
#include <teamtune/detail/policy.hpp>
#include <teamtune/detail/reduction.hpp>
#include <teamtune/kokkos.hpp>
#include <teamtune/launch.hpp>

namespace teamtune {
namespace detail {

template <class Policy, class Functor>
class ForKernel final : public Kernel {
 public:
  explicit ForKernel(const Functor& functor) : functor_(functor) {}

  int team_size_max(const TeamShape& shape) const override {
    return make_probe<Policy>(shape).team_size_max(functor_, Kokkos::ParallelForTag());
  }
  int team_size_recommended(const TeamShape& shape) const override {
    return make_probe<Policy>(shape).team_size_recommended(functor_, Kokkos::ParallelForTag());
  }
  void launch(const std::string& label, int league_size, const TeamShape& shape) const override {
    Kokkos::parallel_for(label, make_policy<Policy>(league_size, shape), functor_);
  }

 private:
  Functor functor_;
};

template <class Policy, class Functor, class Result>
class ReduceKernel final : public Kernel {
 public:
  ReduceKernel(const Functor& functor, const Result& result) : functor_(functor), result_(result) {}

  int team_size_max(const TeamShape& shape) const override {
    return ask_about_reduction<Policy>(
        functor_, result_, [&](const auto&... kernel) { return make_probe<Policy>(shape).team_size_max(kernel...); });
  }
  int team_size_recommended(const TeamShape& shape) const override {
    return ask_about_reduction<Policy>(functor_, result_, [&](const auto&... kernel) {
      return make_probe<Policy>(shape).team_size_recommended(kernel...);
    });
  }
  void launch(const std::string& label, int league_size, const TeamShape& shape) const override {
    Kokkos::parallel_reduce(label, make_policy<Policy>(league_size, shape), functor_, result_);
  }

 private:
  Functor functor_;
  Result result_;
};

template <class... Traits>
struct TunedPolicy {
  using type = Kokkos::TeamPolicy<Traits...>;
  static_assert(std::is_same_v<typename type::execution_space, ExecutionSpace>,
                "teamtune tunes the default execution space");
};

}  // namespace detail

/// A `parallel_for` over a TeamPolicy<Traits...>. Traits are a work tag, a schedule or launch bounds.
template <class... Traits, class Functor>
Launch team_for(League league, const Functor& functor) {
  using Policy = typename detail::TunedPolicy<Traits...>::type;
  return {league, std::make_shared<detail::ForKernel<Policy, Functor>>(functor)};
}

/// A `parallel_reduce` over a TeamPolicy<Traits...>, into a View or a reducer such as Kokkos::Max.
template <class... Traits, class Functor, class Result>
Launch team_reduce(League league, const Functor& functor, const Result& result) {
  detail::require_verifiable<Result>();
  using Policy = typename detail::TunedPolicy<Traits...>::type;
  return {league, std::make_shared<detail::ReduceKernel<Policy, Functor, Result>>(functor, result)};
}

}  // namespace teamtune
