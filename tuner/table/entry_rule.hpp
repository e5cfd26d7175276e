#pragma once

// The one rule for which entry of a table answers a query. teamtune compiles this text, and copies it into each header
// that it exports, so it is C++11 and needs only the standard library.

#include <array>
#include <cmath>

namespace teamtune_entry_rule {

// Zero counts as a half, which puts it one step below 1.
inline double counted_size(double size) { return size > 0 ? size : 0.5; }

// Between two values of an axis: on a log scale for numbers, and infinite for other words.
template <class Value>
double gap_between(const Value& a, const Value& b) {
  if (a == b) return 0;
  if (!a.is_number() || !b.is_number()) return HUGE_VAL;
  return std::fabs(std::log2(counted_size(a.number())) - std::log2(counted_size(b.number())));
}

// An order in which the gap from any value only grows to either side.
template <class Value>
bool precedes(const Value& a, const Value& b) {
  return a.is_number() && b.is_number() ? counted_size(a.number()) < counted_size(b.number()) : a < b;
}

// How far a tuned problem is from the one asked about, on the latter's axes. Infinite when it lacks one.
template <class Asked, class Tuned>
double distance_to(const Asked& asked, const Tuned& tuned) {
  double squares = 0;
  for (const auto& term : asked) {
    const auto* theirs = tuned.find(term.first);
    if (theirs == nullptr) return HUGE_VAL;
    squares += std::pow(gap_between(term.second, *theirs), 2);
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

// A run of these is a k-d tree, whose root is in the middle. On the root's axis, no entry to the left of it has a later
// value, and each to the right has the axis, with no earlier one.
struct Node {
  int entry;
  // Its place in that entry's problem; negative when the two sides are in no order.
  int axis;
};

// Of the entries that count, the nearest. Then comes the one that assumes least, the one with the most similar threads,
// the least demerit, and last the latest in their array. They may be considered in any order.
template <class Entry, class Asked, class Counts, class OriginOf>
struct Chooser {
  void consider(const Entry* entry) {
    const double distance = counts(*entry) ? distance_to(asked, entry->problem) : HUGE_VAL;
    if (distance == HUGE_VAL || distance > least[0]) return;
    const Origin origin = origin_of(*entry);
    const std::array<double, 4> rank{
        {distance, static_cast<double>(entry->problem.size()), std::fabs(origin.threads - threads), origin.demerit}};
    if (rank > least || (origin.is_exact_only && distance > 0)) return;
    const bool is_tie = best.entry != nullptr && rank == least;
    const bool has_rival = is_tie && (!best.is_exact || distance_to(entry->problem, best.entry->problem) > 0);
    best = {is_tie && best.entry > entry ? best.entry : entry, distance == 0 && !has_rival};
    least = rank;
  }

  // Passes over only those that are farther than the best so far on one axis alone.
  void search(const Entry* entries, const Node* first, const Node* last) {
    if (first == last) return;
    const Node* const root = first + ((last - first) / 2);
    const Entry* const entry = entries + root->entry;
    bool is_left = true;
    double gap = 0;
    for (const auto& term : asked) {
      const auto* theirs = root->axis < 0 ? nullptr : entry->problem.find(term.first);
      if (theirs == nullptr || theirs != &entry->problem.begin()[root->axis].second) continue;
      is_left = precedes(term.second, *theirs);
      gap = gap_between(term.second, *theirs);
    }
    search(entries, is_left ? first : root + 1, is_left ? root : last);
    // The margin is for rounding.
    if (gap == HUGE_VAL || gap > least[0] + 1e-9) return;
    consider(entry);
    search(entries, is_left ? root + 1 : first, is_left ? last : root);
  }

  const Asked& asked;
  double threads;
  const Counts& counts;
  const OriginOf& origin_of;
  Answer<Entry> best;
  std::array<double, 4> least;
};

template <class Entry, class Asked, class Counts, class OriginOf>
Chooser<Entry, Asked, Counts, OriginOf> chooser_for(const Asked& asked, double threads, const Counts& counts,
                                                    const OriginOf& origin_of) {
  return {asked, threads, counts, origin_of, {nullptr, false}, {{HUGE_VAL, 0, 0, 0}}};
}

template <class Entry, class Asked, class Counts, class OriginOf>
Answer<Entry> choose_entry(const Entry* first, const Entry* last, const Asked& asked, double threads,
                           const Counts& counts, const OriginOf& origin_of) {
  auto chooser = chooser_for<Entry>(asked, threads, counts, origin_of);
  for (const Entry* entry = first; entry != last; ++entry) chooser.consider(entry);
  return chooser.best;
}

}  // namespace teamtune_entry_rule
