#pragma once

// What the arguments of a call at a site say.

#include <cstring>
#include <string_view>
#include <teamtune/detail/shaped_launch.hpp>
#include <teamtune/detail/site_key.hpp>

namespace teamtune::detail {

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
void add_sizes(SiteKey& key, const Kokkos::TeamPolicy<Traits...>& policy, const PolicyOptions& options) {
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
void add_sizes(SiteKey& key, const Kokkos::RangePolicy<Traits...>& policy, const PolicyOptions& /*options*/) {
  key.sizes[0] = static_cast<std::int64_t>(policy.end() - policy.begin());
  key.add(policy.chunk_size());
}

template <class... Traits>
void add_sizes(SiteKey& key, const Kokkos::MDRangePolicy<Traits...>& policy, const PolicyOptions& /*options*/) {
  for (int i = 0; i < Kokkos::MDRangePolicy<Traits...>::rank; ++i) {
    key.sizes[i] = policy.m_upper[i] - policy.m_lower[i];
    // A tile that Kokkos chose follows every change of size.
    if (!policy.impl_tune_tile_size()) key.add(policy.m_tile[i]);
  }
}

// Each of these two reads the options that it knows, and passes over the others and over results.

template <class Other>
void read_policy_option(PolicyOptions& /*options*/, const Other& /*other*/) {}
inline void read_policy_option(PolicyOptions& options, const League& league) { options.league = &league; }
inline void read_policy_option(PolicyOptions& options, AnyScratchLevel /*option*/) { options.may_move_scratch = true; }
inline void read_policy_option(PolicyOptions& options, AnyTeamShape /*option*/) { options.says_any_shape = true; }
inline void read_policy_option(PolicyOptions& options, SimdSafe /*option*/) { options.says_simd_safe = true; }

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

/// Fills in all of the key but its kernel.
template <class Policy, class... Options>
PolicyOptions read_arguments(SiteKey& key, const Policy& policy, const Options&... options) {
  PolicyOptions read;
  (read_policy_option(read, options), ...);
  add_sizes(key, policy, read);
  if (read.says_simd_safe) key.add(1);
  (add_to_key(key, options), ...);
  return read;
}

template <class Policy, class SomeBody, class... Options>
constexpr void require_fitting_options() {
  static_assert(SomeBody::needs_config || !(std::is_same_v<Options, AnyScratchLevel> || ...),
                "any_scratch_level needs a teamtune::configured functor, to tell the kernel which level it has");
  static_assert(is_team_policy<Policy> || !(std::is_same_v<Options, League> || ...), "only a TeamPolicy has a league");
}

}  // namespace teamtune::detail
