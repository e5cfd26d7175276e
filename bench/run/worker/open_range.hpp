#pragma once

#include <functional>

#include "journal/journal.hpp"
#include "run/plan/plan.hpp"
#include "search/size_grid.hpp"

namespace teamtune {

/// Problems that differ only in a job's open axes, and which of them to tune next. That follows from the journal alone,
/// so a fresh worker goes on where the last one ended. Problems are given by their place in the whole plan.
class OpenRange {
 public:
  /// Null for a problem that has not been begun.
  using RecordOf = std::function<const ProblemRecord*(std::size_t)>;

  /// A problem to tune; or, with lenders, one on which to time their winners.
  struct Errand {
    std::size_t problem;
    std::vector<std::size_t> lenders{};
  };

  static std::vector<OpenRange> all_in(const Plan& plan);

  /// The problems that are tuned only if their neighbours' winners lose on each other.
  std::vector<std::size_t> inner_problems() const;
  /// How many more of those may be tuned.
  std::size_t room(const RecordOf& record_of) const;
  /// None when the range is done.
  std::vector<Errand> next(const RecordOf& record_of) const;
  /// How many sizes were tuned, and why no more.
  std::string outcome(const RecordOf& record_of) const;

 private:
  OpenRange(std::string name, std::vector<std::size_t> problems, const std::vector<Settings>& sizes)
      : name_(std::move(name)), problems_(std::move(problems)), grid_(sizes) {}

  std::vector<bool> taken(const RecordOf& record_of) const;

  std::string name_;
  /// In the order of the grid.
  std::vector<std::size_t> problems_;
  SizeGrid grid_;
};

}  // namespace teamtune
