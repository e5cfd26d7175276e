#pragma once

// A caller's own TeamPolicy, with another team size, vector length or scratch level.

#include <algorithm>
#include <memory>
#include <teamtune/detail/reduction.hpp>
#include <teamtune/detail/site.hpp>
#include <teamtune/detail/site_body.hpp>

namespace teamtune::detail {

/// Of scratch at both levels, this has level 1.
template <class Policy>
TeamShape team_shape_of(const Policy& policy) {
  TeamShape shape;
  if (!policy.impl_auto_team_size()) shape.team_size = policy.team_size();
  if (!policy.impl_auto_vector_length() && policy.impl_vector_length() > 1)
    shape.vector_length = policy.impl_vector_length();
  for (const int level : {0, 1}) {
    if (policy.scratch_size(level, 1) == 0) continue;
    shape.scratch_level = level;
    shape.scratch_per_team = policy.scratch_size(level, 0);
    shape.scratch_per_thread = policy.scratch_size(level, 1) - shape.scratch_per_team;
  }
  return shape;
}

/// Keeps the traits, the execution space instance, the occupancy and the scratch sizes.
template <class Policy>
Policy retuned(const Policy& own, int league_size, const TeamTuning& tuning) {
  const auto with_team = [&](const auto& team_size) {
    return tuning.vector_length == TeamShape::automatic
               ? Policy(own.space(), league_size, team_size, Kokkos::AUTO)
               : Policy(own.space(), league_size, team_size, tuning.vector_length);
  };
  Policy policy = tuning.team_size == TeamShape::automatic ? with_team(Kokkos::AUTO) : with_team(tuning.team_size);
  const bool has_both = own.scratch_size(0, 1) > 0 && own.scratch_size(1, 1) > 0;
  for (const int level : {0, 1}) {
    const auto per_team = static_cast<int>(own.scratch_size(level, 0));
    const auto per_thread = static_cast<int>(own.scratch_size(level, 1)) - per_team;
    if (per_team + per_thread > 0)
      policy.set_scratch_size(has_both ? level : tuning.scratch_level, Kokkos::PerTeam(per_team),
                              Kokkos::PerThread(per_thread));
  }
  if constexpr (Policy::experimental_contains_desired_occupancy)
    policy.impl_set_desired_occupancy(own.impl_get_desired_occupancy());
  return policy;
}

/// The same with the league that suits its teams, and a chunk size that the caller has set.
template <class Policy>
Policy retuned(const Policy& own, const League& league, const TeamTuning& tuning) {
  const std::int64_t teams = league.per_thread ? pieces(league.count, tuning.team_size) : league.count;
  Policy policy = retuned(own, static_cast<int>(league.copies * teams), tuning);
  if constexpr (!on_gpu) {
    if (own.chunk_size() != Policy(own.space(), own.league_size(), own.team_size()).chunk_size())
      policy.set_chunk_size(own.chunk_size());
  }
  return policy;
}

/// The same for a GPU, when league and scratch stay. Its policies hold AUTO as -1, and derive nothing from these sizes.
template <class Policy>
Policy resized(const Policy& own, const TeamTuning& tuning) {
  Policy policy = own;
  policy.impl_set_team_size(tuning.team_size == TeamShape::automatic ? -1 : tuning.team_size);
  policy.impl_set_vector_length(std::max(1, tuning.vector_length));
  return policy;
}

/// Stands in for a functor whose kernel Kokkos cannot be asked about.
struct NoWork {
  template <class... Arguments>
  KOKKOS_FUNCTION void operator()(const Arguments&... /*arguments*/) const {}
};

template <class Policy, class SomeBody>
class SiteTeamKernel final : public Kernel {
 public:
  SiteTeamKernel(const Policy& policy, const League& league, const SomeBody& body, SiteConfig config)
      : policy_(policy), league_(league), body_(body), config_(std::move(config)), own_(team_shape_of(policy)) {}

  int team_size_max(const TeamShape& shape) const override {
    return ask(shape, [](const Policy& probe, const auto&... kernel) { return probe.team_size_max(kernel...); });
  }
  int team_size_recommended(const TeamShape& shape) const override {
    return ask(shape,
               [](const Policy& probe, const auto&... kernel) { return probe.team_size_recommended(kernel...); });
  }
  std::size_t scratch_in_use(int level) const override {
    return policy_.scratch_size(level, std::max(1, own_.team_size));
  }

  void launch(const std::string& label, int /*league_size*/, const TeamShape& shape) const override {
    if (shape.team_size == own_.team_size && shape.vector_length == own_.vector_length &&
        shape.scratch_level == own_.scratch_level)
      return body_.launch(label, policy_, config_);
    if (league_.per_thread && shape.team_size == TeamShape::automatic && automatic_size_ == 0)
      automatic_size_ = team_size_recommended(shape);
    const TeamTuning tuning{std::max(shape.team_size, automatic_size_), shape.vector_length, shape.scratch_level};
    body_.launch(label, retuned(policy_, league_, tuning), config_);
  }

 private:
  template <class Question>
  int ask(const TeamShape& shape, const Question& question) const {
    const Policy probe = retuned(policy_, 1, {TeamShape::automatic, shape.vector_length, shape.scratch_level});
    using Result = std::decay_t<decltype(body_.result())>;
    // A CPU's limits are the same for every kernel.
    if constexpr (!on_gpu || std::is_same_v<Result, NoResult>) {
      return question(probe, body_.functor(config_), Kokkos::ParallelForTag());
    } else if constexpr (std::is_same_v<Result, OtherResults>) {
      return std::min(question(probe, NoWork(), Kokkos::ParallelForTag()),
                      threads_for_any_kernel / std::max(1, shape.vector_length));
    } else {
      return ask_about_reduction<Policy>(body_.functor(config_), body_.result(),
                                         [&](const auto&... kernel) { return question(probe, kernel...); });
    }
  }

  const Policy& policy_;
  League league_;
  const SomeBody& body_;
  SiteConfig config_;
  TeamShape own_;
  /// What AUTO stands for, where the league depends on it. A kernel is launched in one shape only.
  mutable int automatic_size_ = 0;
};

template <class Policy, class SomeBody>
TeamSite team_site_of(const Policy& policy, const League& league, const SomeBody& body, bool may_move_scratch,
                      bool is_any_shape_right) {
  const bool has_one_level = (policy.scratch_size(0, 1) > 0) != (policy.scratch_size(1, 1) > 0);
  return {team_shape_of(policy),
          league,
          may_move_scratch && has_one_level,
          is_any_shape_right,
          tag_of<Policy>(),
          [&policy, league, &body](const SiteConfig& config) {
            return std::make_shared<SiteTeamKernel<Policy, SomeBody>>(policy, league, body, config);
          }};
}

}  // namespace teamtune::detail
