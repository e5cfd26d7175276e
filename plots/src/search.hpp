#pragma once

// Find: its form, and the attributes by which the page's script tells whether a row matches.

#include <set>
#include <string>
#include <string_view>

#include "series.hpp"

namespace teamtune::plots {

struct Findable {
  /// Rows with one name count as one match.
  std::string name;
  /// Any part of these matches.
  std::set<std::string> words{};
  /// These match only from their start, so that "gain" is not found in "no gain".
  std::set<std::string_view> verdicts{};
  std::string machine{};
};

inline constexpr std::string_view not_tuned_verdict = "not tuned";

Findable findable(const ProblemRecord& record, const std::optional<Entry>& entry, const std::string& machine);
std::string search_attributes(const Findable& row);
std::string search_attributes(const Result& result);

/// What may make an entry's times or its winner less certain, in a word or two each.
std::vector<std::string_view> doubts_about(const ProblemRecord& record, const std::optional<Entry>& entry);

/// `things` is what the names stand for, as in "workloads".
std::string controls(std::string_view things, std::string_view hint, bool can_sort);

}  // namespace teamtune::plots
