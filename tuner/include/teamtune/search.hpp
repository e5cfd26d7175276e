#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <teamtune/experiment.hpp>

namespace teamtune {

/// Chooses which config of a space to measure next. It sees times and nothing else.
class Search {
 public:
  virtual ~Search() = default;

  /// The index of a config not told yet, or none when the search is over. The default comes first.
  virtual std::optional<std::size_t> next() = 0;
  /// The time of a config, or none when it failed.
  virtual void tell(std::size_t index, std::optional<double> seconds) = 0;
};

/// Every config, in an order shuffled by `seed`, so that a drifting machine favours no corner of the space.
std::unique_ptr<Search> random_search(const Space& space, std::uint64_t seed);

}  // namespace teamtune
