#pragma once

// The one rule for which entry of a table answers a query. teamtune compiles this text, and copies it into each header
// that it exports, so it is C++11 and needs only the standard library.

#include <array>
#include <cmath>

namespace teamtune_entry_rule {

// How far a tuned problem is from the one asked about, on the latter's axes, with numbers on a log scale. Infinite when
// it lacks an axis or has another word.
template <class Asked, class Tuned>
double distance_to(const Asked& asked, const Tuned& tuned) {
  // Zero counts as a half, which puts it one step below 1.
  const auto scale = [](double size) { return std::log2(size > 0 ? size : 0.5); };
  double squares = 0;
  for (const auto& term : asked) {
    const auto* theirs = tuned.find(term.first);
    if (theirs != nullptr && *theirs == term.second) continue;
    if (theirs == nullptr || !theirs->is_number() || !term.second.is_number()) return HUGE_VAL;
    squares += std::pow(scale(term.second.number()) - scale(theirs->number()), 2);
  }
  return std::sqrt(squares);
}

// What counts of an entry besides its problem.
struct Origin {
  double threads;
  // Most for an entry that was tuned with other environment variables, and less for one from a quick or online run.
  double demerit;
  // Its winner was wrong on another problem, so it answers for no other.
  bool is_exact_only;
};

template <class Entry>
struct Answer {
  // Null when none fits.
  const Entry* entry;
  // It has the values that were asked for, and no other problem fits as well.
  bool is_exact;
};

// Of the entries that count, the nearest. Then comes the one that assumes least, the one with the most similar threads,
// the least demerit, and last the latest.
template <class Entry, class Asked, class Counts, class OriginOf>
Answer<Entry> choose_entry(const Entry* first, const Entry* last, const Asked& asked, double threads,
                           const Counts& counts, const OriginOf& origin_of) {
  Answer<Entry> best{nullptr, false};
  std::array<double, 4> least{{HUGE_VAL, 0, 0, 0}};
  for (const Entry* entry = first; entry != last; ++entry) {
    const double distance = counts(*entry) ? distance_to(asked, entry->problem) : HUGE_VAL;
    if (distance == HUGE_VAL || distance > least[0]) continue;
    const Origin origin = origin_of(*entry);
    const std::array<double, 4> rank{
        {distance, static_cast<double>(entry->problem.size()), std::fabs(origin.threads - threads), origin.demerit}};
    if (rank > least || (origin.is_exact_only && distance > 0)) continue;
    const bool has_rival = best.entry != nullptr && rank == least &&
                           (!best.is_exact || distance_to(entry->problem, best.entry->problem) > 0);
    best = {entry, distance == 0 && !has_rival};
    least = rank;
  }
  return best;
}

}  // namespace teamtune_entry_rule
