#pragma once

// One call at a site, whether it is instrumented or names teamtune: reads its options, and launches it.

#include <teamtune/detail/kernel.hpp>
#include <teamtune/detail/kokkos_memory.hpp>
#include <teamtune/detail/site_arguments.hpp>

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
        options_(options...),
        policy_options_(read_arguments(key, policy, options...)) {
    is_reduction = SomeBody::is_reduction;
    if constexpr (SomeBody::place == Place::site) source = body.source;
    key.kernel = &kernel_type<typename SomeBody::template Identity<Policy>, sizeof(typename SomeBody::Written::type)>;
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
    } else {
      launch_answer(name, policy_, shape, body_, config, policy_options_);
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
  require_fitting_options<Policy, SomeBody, Options...>();
  if constexpr (!SomeBody::needs_config) {
    if (site_mode() == SiteMode::plain) return body.launch(label, policy, body.given);
  }
  launch_site(CallOf<Policy, SomeBody, Options...>(label, policy, body, options...));
}

}  // namespace teamtune::detail
