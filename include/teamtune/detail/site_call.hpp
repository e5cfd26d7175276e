#pragma once

// One call at a site, whether it is instrumented or names teamtune: reads its options, and launches it.

#include <cstring>
#include <string_view>
#include <teamtune/detail/kernel.hpp>
#include <teamtune/detail/kokkos_memory.hpp>

namespace teamtune::detail {

// In each source file, this comes before any static variable of the program's that starts Kokkos.
[[maybe_unused]] static const bool is_tracking = track_views_under_tune();

/// With `typeid` in the variable's own initialiser, nvcc crashes for the lambdas of static functions.
template <class Identity, std::size_t Bytes, class Space = ExecutionSpace>
[[gnu::cold]] KernelType make_kernel_type() {
  connect(KokkosMemory<Space>::get());
  return {typeid(Identity), Bytes, __BASE_FILE__};
}
template <class Identity, std::size_t Bytes>
inline const KernelType kernel_type = make_kernel_type<Identity, Bytes>();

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

// Each of these three reads the options that it knows, and passes over the others and over results.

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

template <class Other>
void add_to_site(SiteTerms& /*site*/, const Other& /*other*/) {}
inline void add_to_site(SiteTerms& site, const Tolerance& tolerance) { site.tolerance = tolerance; }
template <class Number>
void add_to_site(SiteTerms& site, const MadeOf<Number>& /*option*/) {
  site.struct_element = element_of<Number>;
}
template <bool IsChecked, class... Views>
void add_to_site(SiteTerms& site, const Writes<IsChecked, Views...>& writes) {
  [[maybe_unused]] const auto role = IsChecked ? SiteOutput::Role::written : SiteOutput::Role::workspace;
  std::apply([&](const auto&... views) { (add_written(site, views, role), ...); }, writes.views);
}
template <std::size_t Count>
void add_to_site(SiteTerms& site, const Option<Count>& option) {
  Axis axis{std::string(option.values[0].name), AxisKind::choice, {}};
  for (const Term& value : option.values)
    axis.values.push_back(value.is_word ? Value(std::string(value.word)) : Value(value.number));
  site.options.push_back(std::move(axis));
}

/// What runs once for each problem is `cold`, so that the compiler spends its time and its inlining on the kernels.
template <class Policy, class SomeBody, class... Options>
class CallOf final : public SiteCall {
 public:
  CallOf(const std::string& given_label, const Policy& policy, const SomeBody& body, const Options&... options)
      : SiteCall(given_label, SomeBody::place == Place::instrumented, detail::is_tunable<Policy>),
        policy_(policy),
        body_(body),
        options_(options...) {
    is_reduction = SomeBody::is_reduction;
    (read_policy_option(policy_options_, options), ...);
    key.kernel = &kernel_type<typename SomeBody::template Identity<Policy>, sizeof(typename SomeBody::Written::type)>;
    add_sizes(key, policy, policy_options_);
    if (policy_options_.says_simd_safe) key.add(1);
    (add_to_key(key, options), ...);
  }

  [[gnu::cold]] void add_options([[maybe_unused]] SiteTerms& terms) const override {
    if constexpr (sizeof...(Options) > 0)
      std::apply([&](const auto&... each) { (add_to_site(terms, each), ...); }, options_);
  }
  [[gnu::cold]] void add_memory(SiteTerms& terms, const SiteConfig& config) const override {
    add_memory_of(terms, body_, config);
  }
  [[gnu::cold]] std::string unlabelled_name() const override { return detail::unlabelled_name<Policy, SomeBody>(); }

  [[gnu::cold]] int scratch_level() const override {
    if constexpr (is_team_policy<Policy>) return describe(policy_, body_, {}, policy_options_).own.scratch_level;
    return TeamShape::no_scratch;
  }

  [[gnu::cold]] OwnPolicy policy([[maybe_unused]] const SiteConfig& config) const override {
    if constexpr (detail::is_tunable<Policy>) return describe(policy_, body_, config, policy_options_);
    return Span();
  }

  [[gnu::cold]] int team_size([[maybe_unused]] Kernel::TeamSize which, [[maybe_unused]] const TeamShape& shape,
                              [[maybe_unused]] const SiteConfig& config) const override {
    if constexpr (detail::is_tunable<Policy> && is_team_policy<Policy>)
      return team_size_for(which, policy_, shape, body_, config);
    return 1;
  }

  void launch(const std::string& name, [[maybe_unused]] const Shape& shape, const SiteConfig& config) const override {
    if constexpr (!detail::is_tunable<Policy>) {
      body_.launch(name, policy_, body_.functor(config));
    } else if constexpr (is_team_policy<Policy>) {
      // An answer also serves leagues of a like size.
      Shape fitted = shape;
      if (auto* const teams = std::get_if<TeamShape>(&fitted))
        teams->league_size = static_cast<int>(policy_options_.league_of(policy_).teams(teams->team_size));
      launch_in_shape(name, policy_, fitted, body_, config);
    } else {
      launch_in_shape(name, policy_, shape, body_, config);
    }
  }

 private:
  const Policy& policy_;
  const SomeBody& body_;
  std::tuple<const Options&...> options_;
  PolicyOptions policy_options_;
};

template <class Given, class SomeBody, class... Options>
void call_site(const std::string& label, const Given& given, const SomeBody& body, const Options&... options) {
  const auto& policy = as_policy<SomeBody>(given);
  using Policy = std::decay_t<decltype(policy)>;
  static_assert(SomeBody::needs_config || !(std::is_same_v<Options, AnyScratchLevel> || ...),
                "any_scratch_level needs a teamtune::configured functor, to tell the kernel which level it has");
  static_assert(is_team_policy<Policy> || !(std::is_same_v<Options, League> || ...), "only a TeamPolicy has a league");
  if constexpr (!SomeBody::needs_config) {
    if (site_mode() == SiteMode::plain) return body.launch(label, policy, body.given);
  }
  launch_site(CallOf<Policy, SomeBody, Options...>(label, policy, body, options...));
}

}  // namespace teamtune::detail
