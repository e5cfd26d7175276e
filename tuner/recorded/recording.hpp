#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <teamtune/records.hpp>
#include <vector>

#include "journal/journal.hpp"

namespace teamtune {

/// What a search is to improve.
struct Objective {
  std::string name;
  bool is_maximized = false;
};

/// An objective other than time.
struct Scores {
  Objective objective;
  std::string unit{};
  /// One for each measurement; zero for a config that failed.
  std::vector<double> values{};
};

/// The measured configs of one problem, for a search to run on again.
struct Recording {
  /// Empty when the file names none.
  Settings default_config;
  std::vector<Measurement> measurements;
  std::optional<Roles> roles{};
  /// None when configs are ranked by their time.
  std::optional<Scores> scores{};
  /// Empty unless it comes from a journal.
  ProblemId id{};
  /// Whether another tuner made it, which times each launch by the device's clock.
  bool is_foreign = false;
};

/// The one problem whose description, such as "gemv rows=64 cols=8", has every word of `wanted`.
/// Throws InputError when none or several have.
const ProblemRecord& select_problem(const Journal& journal, const std::string& wanted);

/// Reads a results folder, a journal, a T4 file or a Kernel Tuner cache; a file may be gzipped. Throws InputError.
/// It is ranked by `objective` if there is one, in place of the file's own.
Recording read_recording(const std::filesystem::path& path, const std::string& wanted_problem,
                         const std::optional<Objective>& objective);

/// Every problem of a results folder or a journal that has every word of `wanted`, in order.
std::vector<Recording> read_recordings(const std::filesystem::path& path, const std::string& wanted);

inline bool is_time(const Objective& objective) { return objective.name == "time" && !objective.is_maximized; }

/// What a list of T4 results was tuned for; time when they do not say. Throws InputError when that is several things,
/// or one that could be better high or low.
Objective objective_of(const Json& results);

/// What ranks each config, the least first: its samples, or one value in proportion to its score. Empty for one that
/// failed.
std::vector<std::vector<double>> costs_of(const Recording& recording);

}  // namespace teamtune
