#pragma once

#include <algorithm>

#include "journal/journal.hpp"

namespace teamtune {

/// The fact of a crashed or timed-out config that says how many workers it took down.
inline constexpr const char* deaths_fact = "workers_lost";

/// The fact of a finalist that crashed a worker, and then passed in another.
inline constexpr const char* crashes_fact = "earlier_crashes";

/// Where a record keeps the deaths on a config, or with none on its set-up.
inline std::string deaths_key(const std::optional<Settings>& config) { return config ? config->key() : "set-up"; }

inline bool was_fatal(const Measurement& measurement) {
  return measurement.status == Status::crashed || measurement.status == Status::timeout;
}

inline std::string why_no_entry(const ProblemRecord& record) {
  if (record.finished.empty()) return "not finished";
  const bool has_times = std::ranges::count(record.measurements(), Status::ok, &Measurement::status) > 0;
  return has_times ? "no config is kept, so the default stays" : "no correct config";
}

/// The workers that have died on a config, or with none on the problem's set-up, and still count against it.
inline std::vector<Death> deaths_on(const ProblemRecord& record, const std::optional<Settings>& config) {
  const auto found = record.deaths.find(deaths_key(config));
  return found == record.deaths.end() ? std::vector<Death>() : found->second;
}

}  // namespace teamtune
