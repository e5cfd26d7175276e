#pragma once

// One call at a site. A kernel that is like some winner's is compiled for that winner's shape too, and any other only
// as it is written.

#include <teamtune/detail/answer.hpp>
#include <teamtune/detail/site_arguments.hpp>
// The export writes this one.
#include <teamtune_standalone/winners.hpp>

namespace teamtune::detail {

/// Without the item that ends them.
constexpr Winners all_winners{winners, winners + (sizeof winners / sizeof(Winner)) - 1};

template <class Policy>
constexpr int policy_likeness() {
  if constexpr (is_team_policy<Policy>) {
    return Likeness::teams;
  } else {
    return is_range_policy<Policy> ? Likeness::range : rank_of<Policy>();
  }
}

template <class Policy, class SomeBody>
constexpr Likeness likeness_of() {
  return {policy_likeness<Policy>(), SomeBody::is_reduction, sizeof(typename SomeBody::Written::type)};
}

constexpr bool may_be_for(const Winner& winner, const Likeness& likeness) {
  return winner.kernel.label != nullptr && winner.device.is_gpu == on_gpu && winner.kernel.likeness == likeness;
}

/// One with at least these conditions.
constexpr bool has_winner_like(Likeness likeness, unsigned conditions = always) {
  // NOLINTNEXTLINE(readability-use-anyofallof): C++17 has none that is constexpr
  for (const Winner& winner : winners) {
    if (may_be_for(winner, likeness) && (winner.conditions & conditions) == conditions) return true;
  }
  return false;
}

constexpr bool is_reshaped(const Wish& best) {
  return best.kind == Wish::Kind::teams || best.kind == Wish::Kind::range || best.kind == Wish::Kind::tile;
}

constexpr Copies copies_for(const Winner& winner, bool is_instrumented, bool is_left) {
  const Wish& best = winner.best;
  if (best.kind == Wish::Kind::hinted) return copy::hinted;
  if (best.kind == Wish::Kind::teams && best.teams.bounds.threads > 0)
    return bit_of(best.teams.bounds) << copy::bounded_policies;
  if (best.kind == Wish::Kind::teams) return best.teams.is_light ? copy::hinted : 0;
  if (best.kind == Wish::Kind::walk) {
    if (on_gpu) return bit_of(best.walk.bounds) << copy::gpu_walks;
    if (best.walk.form == Walk::Form::simd) return copy::simd_rows;
    return best.walk.is_left == is_left ? copy::left_rows : copy::right_rows;
  }
  if (best.kind != Wish::Kind::range) return 0;
  const RangeShape& own = winner.own.range;
  if (best.range.is_dynamic != own.is_dynamic) return is_instrumented ? copy::left_rows : copy::other_schedule;
  if (best.range.bounds != own.bounds) return bit_of(best.range.bounds) << copy::bounded_policies;
  return best.range.occupancy != own.occupancy ? copy::other_occupancy : 0;
}

/// No template, so that a compiler goes through the winners once for all kernels that are alike.
constexpr Copies copies_like(Likeness likeness, bool is_instrumented, bool is_left) {
  Copies copies = 0;
  for (const Winner& winner : winners) {
    if (may_be_for(winner, likeness))
      copies |= copies_for(winner, is_instrumented, is_left) | (is_reshaped(winner.best) ? copy::reshaped : 0);
  }
  return copies;
}

template <class Policy, class SomeBody>
constexpr Copies copies_of() {
  bool is_left = true;
  if constexpr (!is_team_policy<Policy>) is_left = has_left_order<Policy>();
  return copies_like(likeness_of<Policy, SomeBody>(), SomeBody::place == Place::instrumented, is_left);
}

template <class SomeBody, Copies Compiled>
struct WithCopies : SomeBody {
  static constexpr Copies copies = Compiled;
};

template <class Other>
Terms values_of(const Other& /*other*/) {
  return {};
}
template <std::size_t Count>
Terms values_of(const Option<Count>& option) {
  return {option.values.data(), Count};
}

template <class Option>
inline constexpr bool is_made_of = false;
template <class Number>
inline constexpr bool is_made_of<MadeOf<Number>> = true;

template <class Policy, class SomeBody>
SiteConfig own_config([[maybe_unused]] const Policy& policy, [[maybe_unused]] const SomeBody& body,
                      const Offers& offers) {
  if constexpr (SomeBody::needs_config && is_team_policy<Policy>)
    return {offers, describe(policy, body, {offers, 0}, PolicyOptions()).own.scratch_level};
  return {offers, TeamShape::no_scratch};
}

template <class Policy, class SomeBody, class Own>
struct QuestionOf final : Question<Own> {
  QuestionOf(const Policy& written, const SomeBody& its_body, const PolicyOptions& its_options)
      : given(written), body(its_body), options(its_options) {}

  TEAMTUNE_RARE Own policy() const override {
    return describe(given, body, {this->offers, this->scratch_level}, options);
  }
  TEAMTUNE_RARE int team_size([[maybe_unused]] TeamSizes::TeamSize which,
                              [[maybe_unused]] const TeamShape& shape) const override {
    if constexpr (is_team_policy<Policy>)
      return team_size_for(which, given, shape, body, {this->offers, this->scratch_level});
    return 1;
  }

  const Policy& given;
  const SomeBody& body;
  const PolicyOptions& options;
};

/// An answer that this thread has had for a kernel.
struct Remembered {
  std::uint64_t key = 0;
  ExportedAnswer answer;
};
inline constexpr unsigned remembered_bits = 4;

/// A hash of all that the answer depends on. It is never zero.
template <class Policy, class... Options>
[[gnu::noinline]] std::uint64_t hash_of(const std::string& label, const Policy& policy, bool is_exact,
                                        PolicyOptions& read, const Options&... options) {
  SiteKey key;
  read = read_arguments(key, policy, options...);
  key.add(std::hash<std::string>()(label));
  for (int i = 0; i < std::max(1, policy_likeness<Policy>()); ++i)
    key.add(is_exact ? key.sizes[i] : rounded_size(key.sizes[i]));
  return key.details | 1U;
}

template <class Policy, class SomeBody>
TEAMTUNE_RARE void ask(ExportedKernel& kernel, const char* label, const Policy& policy, const SomeBody& body,
                       const PolicyOptions& read, const Offers& offers, bool has_made_of, ExportedAnswer& answer) {
  if (kernel.type.known == nullptr) return;
  SiteKey key;
  add_sizes(key, policy, read);
  constexpr Likeness likeness = likeness_of<Policy, SomeBody>();
  QuestionOf<Policy, SomeBody, decltype(describe(policy, body, {offers, 0}, read))> question(policy, body, read);
  question.kernel = &kernel;
  question.label = label;
  question.likeness = likeness;
  question.sizes = key.sizes;
  question.conditions = (read.league != nullptr && read.league->per_thread ? counts_items : always) |
                        (has_made_of ? says_made_of : always);
  question.offers = offers;
  answer = answer_to(question, all_winners);
}

template <class Policy, class SomeBody, class... Options>
[[gnu::noinline]] void launch_with_winners(ExportedKernel& kernel, const std::string& label, const Policy& policy,
                                           const SomeBody& body, Offers offers, const Options&... options) {
  PolicyOptions read;
  constexpr bool is_exact = has_winner_like(likeness_of<Policy, SomeBody>(), at_own_size);
  const std::uint64_t hash = hash_of(label, policy, is_exact, read, options...);
  static thread_local Remembered all[1U << remembered_bits];
  Remembered& remembered = all[hash >> (64 - remembered_bits)];
  if (remembered.key != hash) {
    ask(kernel, label.c_str(), policy, body, read, offers, (is_made_of<Options> || ...), remembered.answer);
    remembered.key = kernel.type.known != nullptr ? hash : 0;
  }
  // The functor may itself reach this site.
  const ExportedAnswer answer = remembered.answer;
  if (answer.winner != nullptr) offers.chosen = answer.winner->options;
  launch_answer(label, policy, answer.shape, body,
                answer.winner != nullptr ? SiteConfig(offers, answer.winner->best.teams.scratch_level)
                                         : own_config(policy, body, offers),
                read);
}

template <class Given, class SomeBody, class... Options>
void call_site(const std::string& label, const Given& given, const SomeBody& body, const Options&... options) {
  const auto& policy = as_policy<SomeBody>(given);
  using Policy = std::decay_t<decltype(policy)>;
  require_fitting_options<Policy, SomeBody, Options...>();
  ExportedKernel& kernel =
      exported_kernel<typename SomeBody::template Identity<Policy>, sizeof(typename SomeBody::Written::type),
                      SomeBody::place == Place::instrumented>;
  [[maybe_unused]] const Terms values[] = {values_of(options)..., {}};
  if constexpr (is_tunable<Policy> && has_winner_like(likeness_of<Policy, SomeBody>())) {
    launch_with_winners(kernel, label, policy, WithCopies<SomeBody, copies_of<Policy, SomeBody>()>{body},
                        {values, sizeof...(Options)}, options...);
  } else {
    notice_change(kernel, label.c_str(), all_winners);
    if constexpr (SomeBody::needs_config) {
      body.launch(label, policy, body.functor(own_config(policy, body, {values, sizeof...(Options)})));
    } else {
      body.launch(label, policy, body.given);
    }
  }
}

}  // namespace teamtune::detail
