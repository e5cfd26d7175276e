#pragma once

// For each kind of policy at a site: its sizes, its description for the tuner, and its launch as tuned.

#include <memory>
#include <teamtune/detail/mdrange_policy.hpp>
#include <teamtune/detail/range_policy.hpp>
#include <teamtune/detail/site_team.hpp>

namespace teamtune::detail {

/// What a call's words say of a TeamPolicy.
struct TeamOptions {
  const League* league = nullptr;
  bool may_move_scratch = false;
  bool says_any_shape = false;

  bool is_any_shape_right() const { return says_any_shape || (league != nullptr && league->per_thread); }

  template <class Policy>
  League league_of(const Policy& policy) const {
    return league != nullptr ? *league : League(policy.league_size());
  }
};

template <class... Traits>
void add_sizes(SiteKey& key, const Kokkos::TeamPolicy<Traits...>& policy, const TeamOptions& words) {
  key.sizes[0] = words.league_of(policy).count;
  key.add(policy.impl_auto_team_size() ? 0 : policy.team_size());
  key.add(policy.impl_vector_length());
  key.add((words.league != nullptr ? 4 : 0) + (words.says_any_shape ? 2 : 0) + (words.may_move_scratch ? 1 : 0));
  for (const int level : {0, 1}) {
    key.add(policy.scratch_size(level, 0));
    key.add(policy.scratch_size(level, 1));
  }
  // An instance may have only some of the threads.
  if constexpr (!on_gpu) key.add(policy.space().concurrency());
}

template <class... Traits, class SomeBody>
SitePolicy site_policy(const Site& site, const Kokkos::TeamPolicy<Traits...>& policy, const SomeBody& body,
                       const TeamOptions& words) {
  return team_site(
      site, team_site_of(policy, words.league_of(policy), body, words.may_move_scratch, words.is_any_shape_right()));
}

template <class... Traits, class SomeBody>
void launch_tuned(const std::string& label, const Kokkos::TeamPolicy<Traits...>& policy, const SomeBody& body,
                  const TeamOptions& words, const SiteAnswer& answer) {
  const auto& tuning = std::get<TeamTuning>(answer.shape);
  if constexpr (on_gpu) {
    // Constructing a policy copies its execution space several times over, which costs more than all the rest.
    if (words.league == nullptr && !words.may_move_scratch)
      return body.launch(label, resized(policy, tuning), answer.config);
  }
  body.launch(label, retuned(policy, words.league_of(policy), tuning), answer.config);
}

template <class... Traits>
void add_sizes(SiteKey& key, const Kokkos::RangePolicy<Traits...>& policy, const TeamOptions& /*words*/) {
  key.sizes[0] = static_cast<std::int64_t>(policy.end() - policy.begin());
  key.add(policy.chunk_size());
}

template <class Policy, class SomeBody>
class SiteRangeKernel final : public RangeKernel {
 public:
  SiteRangeKernel(const Policy& policy, const SomeBody& body, SiteConfig config)
      : policy_(policy), body_(body), config_(std::move(config)) {}

  Span span() const override { return span_of(policy_, SomeBody::is_reduction); }
  void launch(const std::string& label, const RangeShape& shape) const override {
    with_range_shape(policy_, shape, [&](const auto& shaped) { body_.launch(label, shaped, config_); });
  }

 private:
  const Policy& policy_;
  const SomeBody& body_;
  SiteConfig config_;
};

template <class... Traits, class SomeBody>
SitePolicy site_policy(const Site& site, const Kokkos::RangePolicy<Traits...>& policy, const SomeBody& body,
                       const TeamOptions& /*words*/) {
  using Policy = Kokkos::RangePolicy<Traits...>;
  SitePolicy range = range_site(site, span_of(policy, SomeBody::is_reduction), [&](const SiteConfig& config) {
    return std::make_shared<SiteRangeKernel<Policy, SomeBody>>(policy, body, config);
  });
  range.launch_backwards = [&](std::int64_t pieces) {
    const auto size = static_cast<std::int64_t>(policy.end() - policy.begin());
    const auto at = [&](std::int64_t piece) {
      return policy.begin() + static_cast<typename Policy::member_type>(size * piece / pieces);
    };
    const SiteConfig config{site.default_options(), site.scratch_level};
    for (std::int64_t piece = pieces; piece > 0; --piece) {
      if (at(piece - 1) < at(piece)) body.launch(site.label, Policy(policy.space(), at(piece - 1), at(piece)), config);
    }
  };
  return range;
}

template <class... Traits, class SomeBody>
void launch_tuned(const std::string& label, const Kokkos::RangePolicy<Traits...>& policy, const SomeBody& body,
                  const TeamOptions& /*words*/, const SiteAnswer& answer) {
  with_range_shape(policy, std::get<RangeShape>(answer.shape),
                   [&](const auto& shaped) { body.launch(label, shaped, answer.config); });
}

template <class... Traits>
void add_sizes(SiteKey& key, const Kokkos::MDRangePolicy<Traits...>& policy, const TeamOptions& /*words*/) {
  for (int i = 0; i < Kokkos::MDRangePolicy<Traits...>::rank; ++i) {
    key.sizes[i] = policy.m_upper[i] - policy.m_lower[i];
    // A tile that Kokkos chose follows every change of size.
    if (!policy.impl_tune_tile_size()) key.add(policy.m_tile[i]);
  }
}

template <class Policy, class SomeBody>
class SiteMDRangeKernel final : public MDRangeKernel {
 public:
  SiteMDRangeKernel(const Policy& policy, const SomeBody& body, SiteConfig config)
      : policy_(policy), body_(body), config_(std::move(config)) {}

  Box box() const override { return box_of(policy_, body_.functor(config_), body_.result()); }
  void launch(const std::string& label, const PerDimension& tile) const override {
    body_.launch(label, with_tile(policy_, tile), config_);
  }

 private:
  const Policy& policy_;
  const SomeBody& body_;
  SiteConfig config_;
};

template <class... Traits, class SomeBody>
SitePolicy site_policy(const Site& site, const Kokkos::MDRangePolicy<Traits...>& policy, const SomeBody& body,
                       const TeamOptions& /*words*/) {
  return mdrange_site(site, [&](const SiteConfig& config) {
    return std::make_shared<SiteMDRangeKernel<Kokkos::MDRangePolicy<Traits...>, SomeBody>>(policy, body, config);
  });
}

template <class... Traits, class SomeBody>
void launch_tuned(const std::string& label, const Kokkos::MDRangePolicy<Traits...>& policy, const SomeBody& body,
                  const TeamOptions& /*words*/, const SiteAnswer& answer) {
  body.launch(label, with_tile(policy, std::get<PerDimension>(answer.shape)), answer.config);
}

}  // namespace teamtune::detail
