#pragma once

// One call of teamtune::parallel_for or parallel_reduce: reads its options, and launches it.

#include <cstring>
#include <string_view>
#include <teamtune/detail/kernel.hpp>
#include <teamtune/detail/site_outputs.hpp>
#include <teamtune/escape.hpp>

namespace teamtune::detail {

[[maybe_unused]] static const bool has_sites = prepare_for_sites();

template <class Argument>
inline constexpr bool is_site_option = std::is_base_of_v<SiteOption, Argument> || std::is_same_v<Argument, League>;

template <class Argument>
auto tie_if_result([[maybe_unused]] Argument& argument) {
  if constexpr (is_site_option<std::remove_const_t<Argument>>) {
    return std::tuple<>();
  } else {
    return std::tie(argument);
  }
}

/// A count runs where Kokkos would run it: in the functor's own execution space, if it names one.
template <class SomeBody, class Policy>
decltype(auto) as_policy(const Policy& policy) {
  if constexpr (std::is_integral_v<Policy>) {
    using Space = typename Kokkos::Impl::FunctorPolicyExecutionSpace<typename SomeBody::Functor, void>::execution_space;
    // The policy's type is part of the kernel's identity in stored tables.
    return std::conditional_t<std::is_same_v<Space, ExecutionSpace>, Kokkos::RangePolicy<>, Kokkos::RangePolicy<Space>>(
        0, policy);
  } else {
    return policy;
  }
}

template <class... Traits>
void add_sizes(SiteKey& key, const Kokkos::TeamPolicy<Traits...>& policy, const TeamOptions& options) {
  key.sizes[0] = options.league_of(policy).count;
  key.add(policy.impl_auto_team_size() ? 0 : policy.team_size());
  key.add(policy.impl_vector_length());
  key.add((options.league != nullptr ? 4 : 0) + (options.says_any_shape ? 2 : 0) + (options.may_move_scratch ? 1 : 0));
  for (const int level : {0, 1}) {
    key.add(policy.scratch_size(level, 0));
    key.add(policy.scratch_size(level, 1));
  }
  // An instance may have only some of the threads.
  if constexpr (!on_gpu) key.add(policy.space().concurrency());
}

template <class... Traits>
void add_sizes(SiteKey& key, const Kokkos::RangePolicy<Traits...>& policy, const TeamOptions& /*options*/) {
  key.sizes[0] = static_cast<std::int64_t>(policy.end() - policy.begin());
  key.add(policy.chunk_size());
}

template <class... Traits>
void add_sizes(SiteKey& key, const Kokkos::MDRangePolicy<Traits...>& policy, const TeamOptions& /*options*/) {
  for (int i = 0; i < Kokkos::MDRangePolicy<Traits...>::rank; ++i) {
    key.sizes[i] = policy.m_upper[i] - policy.m_lower[i];
    // A tile that Kokkos chose follows every change of size.
    if (!policy.impl_tune_tile_size()) key.add(policy.m_tile[i]);
  }
}

template <class Policy>
inline constexpr bool is_range_policy = false;
template <class... Traits>
inline constexpr bool is_range_policy<Kokkos::RangePolicy<Traits...>> = true;

// Each of these three reads the options that it knows, and passes over the others and over results.

template <class Other>
void read_team_option(TeamOptions& /*options*/, const Other& /*other*/) {}
inline void read_team_option(TeamOptions& options, const League& league) { options.league = &league; }
inline void read_team_option(TeamOptions& options, AnyScratchLevel /*option*/) { options.may_move_scratch = true; }
inline void read_team_option(TeamOptions& options, AnyTeamShape /*option*/) { options.says_any_shape = true; }

template <class Other>
void add_to_key(SiteKey& /*key*/, const Other& /*other*/) {}
template <std::size_t Count>
void add_to_key(SiteKey& key, const Option<Count>& option) {
  for (const Term& value : option.values) {
    std::uint64_t bits = 0;
    std::memcpy(&bits, &value.number, sizeof bits);
    key.add(value.is_word ? std::hash<std::string_view>()(value.word) : bits);
  }
}

template <class Other>
void add_to_site(Site& /*site*/, const Other& /*other*/) {}
inline void add_to_site(Site& site, const Tolerance& tolerance) { site.tolerance = tolerance; }
template <class Number>
void add_to_site(Site& site, const MadeOf<Number>& /*option*/) {
  site.struct_element = element_of<Number>;
}
template <bool IsChecked, class... Views>
void add_to_site(Site& site, const Writes<IsChecked, Views...>& writes) {
  [[maybe_unused]] const auto role = IsChecked ? SiteOutput::Role::written : SiteOutput::Role::workspace;
  std::apply([&](const auto&... views) { (add_written(site.outputs, views, role), ...); }, writes.views);
}
template <std::size_t Count>
void add_to_site(Site& site, const Option<Count>& option) {
  Axis axis{std::string(option.values[0].name), AxisKind::choice, {}};
  for (const Term& value : option.values)
    axis.values.push_back(value.is_word ? Value(std::string(value.word)) : Value(value.number));
  site.options.push_back(std::move(axis));
}

template <class Policy, class SomeBody>
void launch_tuned(const std::string& label, const Policy& policy, const SomeBody& body,
                  [[maybe_unused]] const TeamOptions& options, const SiteAnswer& answer) {
  const auto use = [&](const auto& shaped) { body.launch(label, shaped, answer.config); };
  if constexpr (!is_tunable<Policy>) {
    use(policy);
  } else if constexpr (is_team_policy<Policy>) {
    if (!std::holds_alternative<TeamShape>(answer.shape)) return use(policy);
    // The answer also serves leagues of a like size.
    TeamShape shape = std::get<TeamShape>(answer.shape);
    shape.league_size = static_cast<int>(options.league_of(policy).teams(shape.team_size));
    use(with_teams(policy, shape));
  } else {
    in_shape(policy, answer.shape, use);
  }
}

template <class Policy, class SomeBody>
void launch_backwards(const Site& site, const Policy& policy, const SomeBody& body, std::int64_t pieces) {
  const auto size = static_cast<std::int64_t>(policy.end() - policy.begin());
  const auto at = [&](std::int64_t piece) {
    return policy.begin() + static_cast<typename Policy::member_type>(size * piece / pieces);
  };
  const SiteConfig config{site.default_options(), site.scratch_level};
  for (std::int64_t piece = pieces; piece > 0; --piece) {
    if (at(piece - 1) < at(piece)) body.launch(site.label, Policy(policy.space(), at(piece - 1), at(piece)), config);
  }
}

/// Hands the site to the tuner, or with a key, looks it up. It stays out of line, since most launches do neither.
template <class Policy, class SomeBody, class... Options>
[[gnu::noinline]] const SiteAnswer* visit_site(const SiteKey* key, const std::string& label, const Policy& policy,
                                               const SomeBody& body, const TeamOptions& team_options,
                                               const Options&... options) {
  Site site;
  site.label = as_utf8(label);
  site.kernel = &typeid(typename SomeBody::template Identity<Policy>);
  site.launch_own_policy = [&](const SiteConfig& config) { body.launch(label, policy, config); };
  site.launch_tuned = [&](const SiteAnswer& answer) { launch_tuned(label, policy, body, team_options, answer); };
  if constexpr (is_team_policy<Policy>) site.scratch_level = describe(policy, body, {}, team_options).own.scratch_level;
  (add_to_site(site, options), ...);
  if (SomeBody::is_reduction || key == nullptr) {
    const SiteConfig config(site.default_options(), site.scratch_level);
    const auto& functor = body.functor(config);
    std::apply([&](auto&... results) { (add_result(site.outputs, results, functor), ...); }, body.results);
    add_thread_states(site.outputs, &functor, sizeof functor);
  }
  if constexpr (is_tunable<Policy>) {
    site.launch_for = [&](const SiteConfig& config) { return launch_of(policy, body, config, team_options); };
    site.policy = site_policy(site);
    if constexpr (is_range_policy<Policy>)
      site.policy.launch_backwards = [&](std::int64_t pieces) { launch_backwards(site, policy, body, pieces); };
  }
  if (key != nullptr) return &answer_site(label, site, *key);
  reach_site(site);
  return nullptr;
}

template <class Given, class SomeBody, class... Options>
void call_site(const std::string& label, const Given& given, const SomeBody& body, const Options&... options) {
  const auto& policy = as_policy<SomeBody>(given);
  using Policy = std::decay_t<decltype(policy)>;
  static_assert(SomeBody::needs_config || !(std::is_same_v<Options, AnyScratchLevel> || ...),
                "any_scratch_level needs a teamtune::configured functor, to tell the kernel which level it has");
  static_assert(is_team_policy<Policy> || !(std::is_same_v<Options, League> || ...), "only a TeamPolicy has a league");
  const SiteMode mode = site_mode();
  if (mode == SiteMode::plain && !SomeBody::needs_config) return body.launch(label, policy, {});

  TeamOptions team_options;
  (read_team_option(team_options, options), ...);
  if (mode >= SiteMode::tuning)
    return static_cast<void>(visit_site(nullptr, label, policy, body, team_options, options...));

  SiteKey key;
  key.kernel = &typeid(typename SomeBody::template Identity<Policy>);
  add_sizes(key, policy, team_options);
  (add_to_key(key, options), ...);
  const SiteAnswer* answer = recall_site(label, key);
  if (answer == nullptr) answer = visit_site(&key, label, policy, body, team_options, options...);
  launch_tuned(label, policy, body, team_options, *answer);
}

}  // namespace teamtune::detail
