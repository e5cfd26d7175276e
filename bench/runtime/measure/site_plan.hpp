#pragma once

// What `teamtune tune -- COMMAND` tells the application, which takes the place of a worker.

#include <filesystem>
#include <map>
#include <set>
#include <string>
#include <teamtune/settings.hpp>
#include <vector>

#include "journal/machine.hpp"
#include "runtime/measure/request.hpp"
#include "verify/facts.hpp"
#include "verify/reference.hpp"

namespace teamtune {

/// Names the results folder, and so turns tuning on.
inline constexpr const char* site_variable = "TEAMTUNE_SITES";

/// The problem axis that has a whole run's command.
inline constexpr const char* command_axis_name = "command";

/// A launch on which a run has spent time. Each site's launches are numbered from 1, in each process.
struct HeldLaunch {
  std::string label;
  std::int64_t number = 1;
  double seconds = 0;
};

struct SitePlan {
  enum class Purpose : std::uint8_t {
    tune,
    /// Holds what the table gives against the caller's own launches, and repeats each held one for its time.
    check,
    /// Only makes launches slower, which tells the times that a program prints from its results.
    delay,
  };

  Request request;
  /// In seconds of the system clock: when this run's tuning should be over, and when the budget is.
  double end_of_tuning = 0;
  double deadline = 0;
  bool has_time_to_spare = false;
  std::size_t cache_bytes = 0;
  Purpose purpose = Purpose::tune;
  /// The labels of the sites that are launched as they are written, and nothing more.
  std::set<std::string> left_alone{};
  /// By label: the launch on which a winner was found wrong, and which is therefore the one to tune on.
  std::map<std::string, std::int64_t> telling_launches{};
  std::vector<HeldLaunch> held{};
  /// What all checks together may take, besides this many times the program's own time. The sites have equal shares.
  double checking_seconds = 0;
  double checking_factor = 1;
  std::size_t checked_sites = 1;

  Strictness strictness() const { return {.tolerance = request.tolerance, .bitwise = request.bitwise}; }
};

void write_site_plan(const std::filesystem::path& folder, const SitePlan& plan);
SitePlan read_site_plan(const std::filesystem::path& folder);

/// Whether the request names this site, or names none.
bool wants_site(const Request& request, const std::string& label);

}  // namespace teamtune
