#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <teamtune/lookup.hpp>

#include "journal/roles.hpp"
#include "measure/experiment.hpp"
#include "search/precedents.hpp"

namespace teamtune {

/// Chooses which config of a space to measure next. It sees times and nothing else.
class Search {
 public:
  virtual ~Search() = default;

  /// The index of a config not told yet, or none when the search is over.
  virtual std::optional<std::size_t> next() = 0;
  /// The time of a config, or none when it failed.
  virtual void tell(std::size_t index, std::optional<double> seconds) = 0;
  /// A better time for a config, which counts only if that has been told.
  virtual void revise(std::size_t /*index*/, std::optional<double> /*seconds*/) {}
  /// False when, as of the last `next`, what is left seems to have next to no chance for the time that it would take.
  virtual bool has_hope() const { return true; }
  /// From 0 to 1, for a progress line.
  virtual double share_done() const = 0;
};

// Each search begins with those of `starts` that the space has.

/// Every config, in an order shuffled by `seed`, so that a drifting machine favours no corner of the space.
std::unique_ptr<Search> random_search(const Space& space, const std::vector<Settings>& starts, std::uint64_t seed);

/// The legal configs, most promising first, by a model of the times so far, which starts from what the kind expects
/// and from the precedents.
std::unique_ptr<Search> guided_search(const Space& space, const std::vector<Settings>& starts, std::uint64_t seed,
                                      const Roles& roles, const std::vector<Precedent>& precedents = {});

/// The default, a table's winner, and then `challengers` more: its ties first, and after them the search's picks.
std::unique_ptr<Search> challenge(const Space& space, const TableRow& entry, std::size_t challengers,
                                  std::uint64_t seed, const Roles& roles);

/// Ends a search once it has gone 3 sqrt(legal configs) picks, at least 16 and at most 150, without gaining 1%.
/// One that has lost hope ends after 16 such picks.
std::unique_ptr<Search> until_stalled(std::unique_ptr<Search> search, const Space& space);

}  // namespace teamtune
