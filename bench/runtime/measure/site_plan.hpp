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
  std::int64_t number = 1;
  double seconds = 0;
};

/// By site, as `site_name` gives it here and below.
using HeldLaunches = std::map<std::string, std::vector<HeldLaunch>>;

/// What the launches of one problem took in the survey.
struct Share {
  ProblemId id;
  double seconds = 0;
  std::int64_t launches = 0;
  bool is_instrumented = false;
  /// Its part of all the kernels' time, and its part of the time for tuning.
  double of_run = 0;
  double of_tuning = 0;
  /// Why it gets none of that; empty when it does.
  std::string why_not{};
  /// From `source_lines`.
  std::string source{};
};

struct SitePlan {
  enum class Purpose : std::uint8_t {
    tune,
    /// Only times each launch.
    survey,

    /// Holds what the table gives against the caller's own launches, and repeats each held one for its time.
    check,
    /// Only makes launches slower, which tells the times that a program prints from its results.
    delay,
  };

  Request request;
  /// Whether the next two hold: what this run may spend on tuning, and when all tuning is to be over, in seconds of the
  /// system clock.
  bool is_limited = false;
  double seconds_to_spend = 0;
  double deadline = 0;
  /// Whether a search that was cut short goes on.
  bool may_search = true;
  bool has_time_to_spare = false;
  /// Whether ranks on different devices tune one at a time, too.
  bool takes_turns = false;
  std::size_t cache_bytes = 0;
  Purpose purpose = Purpose::tune;
  /// By falling time.
  std::vector<Share> shares{};
  /// The `shared_name` of each site whose problems have a kernel axis.
  std::set<std::string> shared_names{};
  /// By site: the Views that it has been seen to change, though its functor does not hold them.
  std::map<std::string, std::set<std::string>> far_views{};
  /// The sites that are launched as they are written, and nothing more.
  std::set<std::string> left_alone{};
  /// By site: the launch on which a winner was found wrong, and which is therefore the one to tune on.
  std::map<std::string, std::int64_t> telling_launches{};
  HeldLaunches held{};
  /// What all checks together may take, besides this many times the program's own time. The sites have equal shares.
  double checking_seconds = 0;
  double checking_factor = 1;
  std::size_t checked_sites = 1;
  /// What a run takes that checks nothing.
  double run_seconds = 0;

  Strictness strictness() const { return {.tolerance = request.tolerance, .bitwise = request.bitwise}; }
};

void write_site_plan(const std::filesystem::path& folder, const SitePlan& plan);
SitePlan read_site_plan(const std::filesystem::path& folder);

/// Whether the request names this site, or names none.
bool wants_site(const Request& request, const std::string& label);

}  // namespace teamtune
