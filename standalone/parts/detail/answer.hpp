#pragma once

// Which winner a launch gets, and in what shape. These are templates, so that a source file compiles only what its
// winners need.

#include <unistd.h>

#include <teamtune/detail/gpu.hpp>
#include <teamtune/detail/identity.hpp>
#include <teamtune/detail/site_key.hpp>

#include "launch/range_rules.hpp"
#include "launch/team/rules.hpp"
#include "support/cpu_model.hpp"
#include "table/entry_rule.hpp"

namespace teamtune::detail {

struct ExportedAnswer {
  Wish shape;
  /// Null for the caller's own launch.
  const Winner* winner = nullptr;
};

/// One launch, whose policy is described by a Teams, a Span or a Box.
template <class Own>
struct Question : TeamSizes {
  virtual Own policy() const = 0;

  ExportedKernel* kernel = nullptr;
  const char* label = nullptr;
  Likeness likeness;
  PerDimension sizes{};
  /// Those that it meets.
  unsigned conditions = always;
  Offers offers;
  /// That of the winner that is being asked about, for a `configured` functor.
  int scratch_level = TeamShape::no_scratch;

 protected:
  ~Question() = default;
};

/// Never destroyed, since a static destructor may launch.
TEAMTUNE_RARE inline const Backend& backend_here() {
  static const Backend* const known = [] {
    auto* const backend = new Backend;
    backend->name = ExecutionSpace::name();
    add_device(*backend);
    return backend;
  }();
  return *known;
}

TEAMTUNE_RARE inline bool is_here(const TunedDevice& device) {
  const Backend& here = backend_here();
  if (here.name != device.backend || device.is_gpu != on_gpu) return false;
  if constexpr (on_gpu) {
    return here.gpu == device.name;
  } else {
    static const CpuName cpu = read_cpu_name();
    return is_name_for_cpu(device.name, cpu.data());
  }
}

TEAMTUNE_RARE inline void require_own_policy(bool is_same) {
  if (!is_same) refuse("its entry was made against another policy");
}

TEAMTUNE_RARE inline void require_busy_threads(bool idles) {
  if (idles) refuse("its entry for another size or number of threads would leave some threads idle");
}

// Each of these gives the winner's shape for a launch, or throws Skip with the reason. `is_as_tuned` says that the size
// and the threads are about those of the winner.

TEAMTUNE_RARE inline Wish other_form(const Wish& wish, const Walked& walked, bool is_as_tuned) {
  if (wish.kind == Wish::Kind::hinted) return Hinted();
  if (wish.kind != Wish::Kind::walk) return {};
  Walk walk = wish.walk;
  if (walk.form == Walk::Form::simd && !walked.forms.is_simd_safe)
    refuse("its entry forces SIMD, and the site does not say simd_safe()");
  walk.is_left = walk.is_left == walked.is_left;
  return is_as_tuned ? walk : fitted(walk, walked, backend_here());
}

TEAMTUNE_RARE inline Wish shape_of(const Winner& winner, const Question<Span>& question, bool is_as_tuned) {
  const Span span = question.policy();
  const RangeShape& own = winner.own.range;
  require_own_policy(own.is_dynamic == span.own.is_dynamic && own.chunk_size == span.own.chunk_size &&
                     own.occupancy == span.own.occupancy && own.bounds == span.own.bounds);
  if (winner.best.kind != Wish::Kind::range) return other_form(winner.best, walked_by(span), is_as_tuned);
  const RangeShape& shape = winner.best.range;
  if (needs_walk(shape, span, backend_here())) return other_form(walk_like(shape, span), walked_by(span), is_as_tuned);
  require_busy_threads(!is_as_tuned && idles_threads(shape, span, backend_here()));
  return shape;
}

TEAMTUNE_RARE inline Wish shape_of(const Winner& winner, const Question<Box>& question, bool is_as_tuned) {
  const Box box = question.policy();
  require_own_policy(winner.own.tile == box.written_tile());
  if (winner.best.kind != Wish::Kind::tile) return other_form(winner.best, walked_by(box), is_as_tuned);
  const PerDimension tile = legal_tile(winner.best.tile, box, backend_here());
  require_busy_threads(!is_as_tuned && idles_threads(tile, box, backend_here()));
  return tile;
}

TEAMTUNE_RARE inline Wish shape_of(const Winner& winner, const Question<Teams>& question, bool is_as_tuned) {
  const Teams teams = question.policy();
  const Backend& here = backend_here();
  require_own_policy(has_same_threads(winner.own.teams, teams.own) &&
                     winner.own.teams.scratch_level == teams.own.scratch_level);
  if (winner.best.kind != Wish::Kind::teams) return {};
  if (!is_open(winner.best.teams, teams, question, here))
    refuse("its entry changes the team shape, and the site does not say any_team_shape()");
  const LegalTeams legal = legal_teams(winner.best.teams, teams, question, here);
  const double memory = on_gpu ? here.device_bytes
                               : static_cast<double>(::sysconf(_SC_PHYS_PAGES)) * static_cast<double>(::getpagesize());
  if (legal.level_1_bytes(here) > largest_share_of_memory * memory)
    refuse("level 1 scratch for all teams would take over an eighth of the memory");
  require_busy_threads(!is_as_tuned && idles_threads(legal.shape, teams, question, here));
  return legal.shape;
}

TEAMTUNE_RARE inline void require_offered(const Offers& offers) {
  for (std::size_t i = 0; i < offers.count; ++i) {
    const Terms& values = offers.first[i];
    const Term* const tuned = values.count > 0 ? offers.chosen.find(values.first->name) : nullptr;
    bool is_offered = tuned == nullptr;
    for (const Term* value = values.first; !is_offered && value != values.first + values.count; ++value)
      is_offered = value->is_word == tuned->is_word && value->word == tuned->word && value->number == tuned->number;
    if (!is_offered) refuse("its entry has a value of an option that the site does not offer");
  }
}

/// Those of a label's winners that a launch has refused. Quicker to compile than a vector.
struct Refused {
  explicit Refused(Winners all) : winners(all) {}
  Refused(const Refused&) = delete;
  Refused& operator=(const Refused&) = delete;
  ~Refused() { delete[] marks; }

  void add(const Winner& winner) {
    if (marks == nullptr) marks = new bool[winners.last - winners.first]();
    marks[&winner - winners.first] = true;
  }
  bool has(const Winner& winner) const { return marks != nullptr && marks[&winner - winners.first]; }

  Winners winners;
  bool* marks = nullptr;
};

/// The nearest of the others that is for this kernel and device, or null. Notes a stale one in `stale` and `reason`.
template <class Own>
TEAMTUNE_RARE const Winner* nearest_winner(const Question<Own>& question, const SizedProblem& asked,
                                           const Refused& refused, const Winner*& stale, const char*& reason) {
  const auto counts = [&](const Winner& winner) { return !refused.has(winner); };
  const auto origin_of = [](const Winner& winner) {
    return teamtune_entry_rule::Origin{static_cast<double>(winner.device.threads), winner.device.demerit,
                                       (winner.conditions & at_own_size) != 0};
  };
  auto chooser = teamtune_entry_rule::chooser_for<Winner>(asked, backend_here().concurrency, counts, origin_of);
  const auto [first, last] = refused.winners;
  const char* why = nullptr;
  for (const Winner* winner = first; winner != last; winner = after_its_tree(winner)) {
    if (winner == first || !is_like(winner->kernel, winner[-1].kernel)) why = why_stale(*winner, question.kernel->type);
    if (why == nullptr || !is_here(winner->device)) continue;
    if (*why != '\0') {
      stale = winner;
      reason = why;
    } else if (winner->kernel.likeness == question.likeness &&
               ((winner->conditions ^ question.conditions) & counts_items) == 0) {
      const teamtune_entry_rule::Node alone{0, -1};
      const teamtune_entry_rule::Node* const tree = winner->tree != nullptr ? winner->tree : &alone;
      chooser.search(winner, tree, tree + (after_its_tree(winner) - winner));
    }
  }
  return chooser.best.entry;
}

/// From the nearest winner that applies. Warns when the kernel has winners for this device and none does.
template <class Own>
TEAMTUNE_RARE ExportedAnswer answer_to(Question<Own>& question, Winners all) {
  const SizedProblem asked(question.sizes, question.likeness.policy);
  for (const SizedProblem::Axis& axis : asked) {
    if (axis.second.value < 1) return {};
  }
  const Winner* stale = nullptr;
  const char* reason = nullptr;
  ShortText first_refusal{};
  const Winner* first_refused = nullptr;
  Refused refused(with_label(all, question.label));
  const int threads = backend_here().concurrency;
  while (const Winner* nearest = nearest_winner(question, asked, refused, stale, reason)) {
    const Winner& winner = *nearest;
    bool is_as_tuned = winner.device.threads == 0 || winner.device.threads == threads;
    for (const SizedProblem::Axis& axis : asked) {
      const double factor = axis.second.value / nearest->problem.find(axis.first)->value;
      is_as_tuned = is_as_tuned && factor < shared_size_factor && 1 / factor < shared_size_factor;
    }
    question.offers.chosen = winner.options;
    question.scratch_level = winner.best.teams.scratch_level;
    try {
      if ((winner.conditions & ~question.conditions & says_made_of) != 0)
        refuse("its entry reorders a reduction to a struct, and the site does not say made_of()");
      require_offered(question.offers);
      return {shape_of(winner, question, is_as_tuned), winner.best.kind == Wish::Kind::own ? nullptr : &winner};
    } catch (const Skip& refusal) {
      refused.add(winner);
      if (first_refused != nullptr) continue;
      std::snprintf(first_refusal.data(), first_refusal.size(), "%s", refusal.what());
      first_refused = &winner;
    }
  }
  if (first_refused != nullptr) warn_of_stale(*question.kernel, *first_refused, first_refusal.data());
  if (stale != nullptr) warn_of_stale(*question.kernel, *stale, reason);
  return {};
}

}  // namespace teamtune::detail
