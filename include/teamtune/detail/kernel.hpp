#pragma once

// The one adapter from a Kokkos policy and functor to a Launch, for workloads, sites and lookups alike.

#include <memory>
#include <teamtune/detail/apply.hpp>
#include <teamtune/detail/kokkos_backend.hpp>
#include <teamtune/detail/shaped_launch.hpp>
#include <teamtune/detail/site_outputs.hpp>
#include <teamtune/launch_bounds.hpp>

namespace teamtune::detail {

/// Only answers questions, and so compiles no launch.
template <class Policy, class SomeBody>
class AskedKernel : public Kernel {
  static_assert(is_tunable<Policy>, "teamtune tunes the default execution space");

 public:
  AskedKernel(const Policy& policy, const SomeBody& body, SiteConfig config = {})
      : policy_(policy), body_(body), config_(std::move(config)) {}

  int team_size([[maybe_unused]] TeamSize which, [[maybe_unused]] const TeamShape& shape) const override {
    if constexpr (is_team_policy<Policy>) {
      return team_size_for(which, policy_, shape, body_, config_);
    } else {
      return 1;
    }
  }
  void launch(const std::string& /*label*/, const Shape& /*shape*/) const override {}

  OwnPolicy own_policy(const PolicyOptions& options = {}) const { return describe(policy_, body_, config_, options); }

 protected:
  Policy policy_;
  SomeBody body_;
  SiteConfig config_;
};

template <class Policy, class SomeBody>
class KernelOf final : public AskedKernel<Policy, SomeBody> {
 public:
  using AskedKernel<Policy, SomeBody>::AskedKernel;

  void launch(const std::string& label, const Shape& shape) const override {
    launch_in_shape(label, this->policy_, shape, this->body_, this->config_);
  }
  void add_memory(SiteTerms& terms) const override { add_memory_of(terms, this->body_, this->config_); }
};

template <class Policy, class SomeBody>
Launch launch_of(const Policy& policy, const SomeBody& body, const SiteConfig& config = {},
                 const PolicyOptions& options = {}) {
  const auto kernel = std::make_shared<KernelOf<Policy, SomeBody>>(policy, body, config);
  return {kernel->own_policy(options), kernel};
}

/// The shape that the choice gives a policy that the user wrote.
template <class Policy, class SomeBody>
Shape shape_for(const Choice& choice, const Policy& policy, const SomeBody& body, const PolicyOptions& options = {}) {
  const AskedKernel<Policy, SomeBody> kernel(policy, body);
  return tuned_shape(choice, kernel.own_policy(options), kernel);
}

template <class Functor, class Result>
Body<true, Functor, Result> verifiable_reduction(const Functor& functor, const Result& result) {
  static_assert(Kokkos::is_view<Result>::value || Kokkos::is_reducer<Result>::value,
                "the result must be a View or a reducer, so that it can be verified");
  return {functor, std::tuple<Result>(result)};
}

}  // namespace teamtune::detail
