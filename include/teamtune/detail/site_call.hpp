#pragma once

// One call of teamtune::parallel_for or parallel_reduce: reads its words, and launches it.

#include <cstring>
#include <string_view>
#include <teamtune/detail/site_outputs.hpp>
#include <teamtune/detail/site_policy.hpp>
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

template <class Policy>
decltype(auto) as_policy(const Policy& policy) {
  if constexpr (std::is_integral_v<Policy>) {
    return Kokkos::RangePolicy<>(0, policy);
  } else {
    return policy;
  }
}

template <class Policy>
inline constexpr bool is_team_policy = false;
template <class... Traits>
inline constexpr bool is_team_policy<Kokkos::TeamPolicy<Traits...>> = true;

// Each of these three reads the words that it knows, and passes over the others and over results.

template <class Other>
void read_team_option(TeamOptions& /*words*/, const Other& /*other*/) {}
inline void read_team_option(TeamOptions& words, const League& league) { words.league = &league; }
inline void read_team_option(TeamOptions& words, AnyScratchLevel /*word*/) { words.may_move_scratch = true; }
inline void read_team_option(TeamOptions& words, AnyTeamShape /*word*/) { words.says_any_shape = true; }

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
void add_to_site(Site& site, const MadeOf<Number>& /*word*/) {
  site.struct_element = element_of<Number>;
}
template <bool IsChecked, class... Views>
void add_to_site(Site& site, const Writes<IsChecked, Views...>& writes) {
  [[maybe_unused]] const auto role = IsChecked ? SiteOutput::Role::written : SiteOutput::Role::workspace;
  std::apply([&](const auto&... views) { (add_view(site.outputs, views, role), ...); }, writes.views);
}
template <std::size_t Count>
void add_to_site(Site& site, const Option<Count>& option) {
  Axis axis{std::string(option.values[0].name), AxisKind::choice, {}};
  for (const Term& value : option.values)
    axis.values.push_back(value.is_word ? Value(std::string(value.word)) : Value(value.number));
  site.options.push_back(std::move(axis));
}

template <class Policy>
inline constexpr bool is_tunable = std::is_same_v<typename Policy::execution_space, ExecutionSpace>;

/// Fills in `site`, whose parts then refer to it.
template <class Policy, class SomeBody, class... Words>
const Site& describe_site(Site&& site, const std::string& label, const Policy& policy, const SomeBody& body,
                          [[maybe_unused]] const TeamOptions& team_options, const Words&... words) {
  site.label = as_utf8(label);
  site.kernel = &typeid(typename SomeBody::template Identity<Policy>);
  site.launch_own_policy = [&](const SiteConfig& config) { body.launch(label, policy, config); };
  if constexpr (is_team_policy<Policy>) site.scratch_level = team_shape_of(policy).scratch_level;
  (add_to_site(site, words), ...);
  [[maybe_unused]] const SiteConfig the_default(site.default_options(), site.scratch_level);
  std::apply([&](auto&... results) { (add_result(site.outputs, results, body.functor(the_default)), ...); },
             body.results);
  if constexpr (is_tunable<Policy>) {
    site.policy = site_policy(site, policy, body, team_options);
    site.launch_tuned = [&](const SiteAnswer& answer) { launch_tuned(label, policy, body, team_options, answer); };
  }
  return site;
}

template <class Policy, class SomeBody, class... Words>
void call_site(const std::string& label, const Policy& policy, const SomeBody& body, const Words&... words) {
  static_assert(SomeBody::needs_config || !(std::is_same_v<Words, AnyScratchLevel> || ...),
                "any_scratch_level needs a teamtune::configured functor, to tell the kernel which level it has");
  static_assert(is_team_policy<Policy> || !(std::is_same_v<Words, League> || ...), "only a TeamPolicy has a league");
  const SiteMode mode = site_mode();
  if (mode == SiteMode::plain && !SomeBody::needs_config) return body.launch(label, policy, {});

  TeamOptions team_options;
  (read_team_option(team_options, words), ...);
  if (mode == SiteMode::tuning || mode == SiteMode::checking)
    return reach_site(describe_site({}, label, policy, body, team_options, words...));

  SiteKey key;
  key.kernel = &typeid(typename SomeBody::template Identity<Policy>);
  add_sizes(key, policy, team_options);
  (add_to_key(key, words), ...);
  const SiteAnswer* answer = recall_site(label, key);
  if (answer == nullptr)
    answer = &answer_site(label, describe_site({}, label, policy, body, team_options, words...), key);
  if constexpr (is_tunable<Policy>) {
    if (!std::holds_alternative<std::monostate>(answer->shape))
      return launch_tuned(label, policy, body, team_options, *answer);
  }
  body.launch(label, policy, answer->config);
}

}  // namespace teamtune::detail
