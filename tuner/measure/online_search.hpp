#pragma once

#include <cstddef>
#include <memory>
#include <optional>
#include <vector>

#include "journal/journal.hpp"
#include "measure/experiment.hpp"

namespace teamtune {

/// `tune`'s search and confirmation turned inside out, for a caller who makes the launches one at a time.
/// Given the same times it asks for the same configs, so ranks that share their times stay in step.
class OnlineSearch {
 public:
  OnlineSearch(Space space, const std::vector<Settings>& starts, const std::optional<Roles>& roles = std::nullopt);
  OnlineSearch(const OnlineSearch&) = delete;
  OnlineSearch& operator=(const OnlineSearch&) = delete;
  ~OnlineSearch();

  /// The index of the config that the next launch should use; none once the search is over.
  std::optional<std::size_t> next() const;
  /// How long that launch took; none when it could not run.
  void tell(std::optional<double> seconds);
  /// Once the search is over. Its confirmation is empty when no config could run.
  const ProblemRecord& record() const;

 private:
  class Turns;
  std::unique_ptr<Turns> turns_;
};

}  // namespace teamtune
