#pragma once

// The one adapter from a Kokkos policy and functor to a Launch, for workloads, sites and lookups alike.

#include <memory>
#include <teamtune/detail/apply.hpp>
#include <teamtune/detail/mdrange_policy.hpp>
#include <teamtune/detail/range_policy.hpp>
#include <teamtune/detail/site_outputs.hpp>
#include <teamtune/detail/team_policy.hpp>

namespace teamtune::detail {

/// The one way from a shape to a launch. The shape must be one that the kernel is compiled for.
template <class Policy, class SomeBody>
void launch_in_shape(const std::string& label, const Policy& policy, const Shape& shape, const SomeBody& body,
                     const SiteConfig& config) {
  constexpr Forms forms = forms_of<Policy, SomeBody>();
  const auto& functor = body.functor(config);
  const auto use = [&](const auto& shaped) { body.launch(label, shaped, functor); };
  if constexpr (is_team_policy<Policy>) {
    if (const auto* teams = std::get_if<TeamShape>(&shape))
      return with_traits<SomeBody>(with_teams(policy, *teams), *teams, use);
  } else if constexpr (is_range_policy<Policy>) {
    if (const auto* range = std::get_if<RangeShape>(&shape))
      return with_shape<forms.has_every_range>(policy, *range, use);
  } else {
    if (const auto* tile = std::get_if<PerDimension>(&shape)) return use(with_tile(policy, *tile));
  }
  if constexpr (forms.has_walk) {
    if (const auto* walk = std::get_if<Walk>(&shape);
        walk != nullptr && launch_walk(label, policy, *walk, body, functor))
      return;
  }
  if constexpr (forms.has_hint) {
    if (std::holds_alternative<Hinted>(shape)) return use(hinted(policy));
  }
  use(policy);
}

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
