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

/// Sizes as the rule for entries reads a problem. Each axis is known by its place.
struct SizedProblem {
  struct Size {
    double value;
    static bool is_number() { return true; }
    double number() const { return value; }
    bool operator==(const Size& other) const { return value == other.value; }
  };
  struct Axis {
    int first;
    Size second;
  };

  SizedProblem() = default;
  SizedProblem(const PerDimension& sizes, int rank) : count(rank < 1 ? 1 : rank) {
    for (int i = 0; i < count; ++i) axes[i] = {i, {static_cast<double>(sizes[i])}};
  }

  const Axis* begin() const { return axes.data(); }
  const Axis* end() const { return axes.data() + count; }
  int size() const { return count; }
  const Size* find(int axis) const { return &axes[axis].second; }

  std::array<Axis, max_rank> axes{};
  int count = 0;
};

struct Candidate {
  SizedProblem problem;
  /// Null once it has been refused.
  const Winner* winner = nullptr;
};

/// Quicker to compile than a vector.
struct Candidates {
  explicit Candidates(std::size_t count) : first(new Candidate[count]) {}
  Candidates(const Candidates&) = delete;
  Candidates& operator=(const Candidates&) = delete;
  ~Candidates() { delete[] first; }

  Candidate* first;
};

/// Of the label's winners, those for this kernel and device. They stand at the start of the result, which has room for
/// all.
template <class Own>
TEAMTUNE_RARE std::size_t gather(const Question<Own>& question, Winners winners, Candidate* found, const Winner*& stale,
                                 const char*& reason) {
  std::size_t count = 0;
  const char* why = nullptr;
  const TunedDevice* last_here = nullptr;
  for (const Winner* winner = winners.first; winner != winners.last; ++winner) {
    if (winner == winners.first || !is_like(winner->kernel, winner[-1].kernel))
      why = why_stale(*winner, question.kernel->type);
    if (why == nullptr) continue;
    const TunedDevice& device = winner->device;
    // Compilers keep equal texts once, so this spares most comparisons.
    const bool is_as_before = last_here != nullptr && last_here->name == device.name &&
                              last_here->backend == device.backend && last_here->is_gpu == device.is_gpu;
    if (!is_as_before && !is_here(device)) continue;
    last_here = &device;
    if (*why != '\0') {
      stale = winner;
      reason = why;
    } else if (winner->kernel.likeness == question.likeness &&
               ((winner->conditions ^ question.conditions) & counts_items) == 0) {
      found[count++] = {{winner->sizes, question.likeness.policy}, winner};
    }
  }
  return count;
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
  const Winners winners = with_label(all, question.label);
  const Candidates candidates(winners.last - winners.first);
  Candidate* const first = candidates.first;
  const std::size_t count = gather(question, winners, first, stale, reason);
  const int threads = backend_here().concurrency;
  const auto counts = [](const Candidate& candidate) { return candidate.winner != nullptr; };
  const auto origin_of = [](const Candidate& candidate) {
    const Winner& winner = *candidate.winner;
    return teamtune_entry_rule::Origin{static_cast<double>(winner.device.threads), winner.device.demerit,
                                       (winner.conditions & at_own_size) != 0};
  };
  while (const Candidate* nearest =
             teamtune_entry_rule::choose_entry(first, first + count, asked, threads, counts, origin_of).entry) {
    const Winner& winner = *std::exchange(first[nearest - first].winner, nullptr);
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
      if (first_refusal[0] != '\0') continue;
      std::snprintf(first_refusal.data(), first_refusal.size(), "%s", refusal.what());
      stale = &winner;
      reason = first_refusal.data();
    }
  }
  if (stale != nullptr) warn_of_stale(*question.kernel, *stale, reason);
  return {};
}

}  // namespace teamtune::detail
