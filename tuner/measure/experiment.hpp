#pragma once

#include <cstdint>
#include <memory>
#include <string>
#include <teamtune/errors.hpp>
#include <teamtune/records.hpp>
#include <teamtune/settings.hpp>
#include <vector>

namespace teamtune {

struct Candidate {
  Settings config;
  /// What is known without running it.
  Settings facts{};
  /// Empty for a config that can run.
  std::string skip_reason{};
  /// What its kind expects of it: `first_guess`, zero, or less by one for each drawback that it has.
  int outlook = 0;
};

/// The outlook of a config that a search should start with.
inline constexpr int first_guess = 1;
/// The fact in which a first pass keeps an outlook other than zero, so that a replay knows what the search did.
inline constexpr const char* outlook_fact = "outlook";
/// A first pass notes in these that a trial `runs_host_code`, and that a search took its first launch for its time.
inline constexpr const char* host_code_fact = "host_code";
inline constexpr const char* cold_fact = "cold";

/// The configs of one problem. The first is the default.
using Space = std::vector<Candidate>;

/// By the host's clock, a lone launch also pays for the fence, and for waking the device or the threads.
inline constexpr double lone_launch_seconds = 30e-6;
/// What a launch between two events on a GPU may be off by.
inline constexpr double device_clock_error = 0.5e-6;

/// What all times by that clock may be off by together, since the pause between two launches is taken off them.
inline constexpr double device_clock_bias = 0.1e-6;

/// A measurement has this fact, as `device_clock`, when its times come from events on a GPU.
inline constexpr const char* clock_fact = "clock";
inline constexpr const char* device_clock = "device";

/// One config, ready to run. Any member may throw Skip.
class Trial {
 public:
  virtual ~Trial() = default;

  /// Spoils the output, so that a launch which leaves it alone fails the next check.
  virtual void poison() = 0;
  /// Runs `launches` times and returns the seconds per launch.
  virtual double run(std::int64_t launches) = 0;
  /// What is wrong with the output; empty when it is right.
  virtual std::string check() = 0;
  /// False when something untimed has to happen between launches.
  virtual bool can_batch() const { return true; }
  /// The largest batch worth its cost, where untimed work between the launches outweighs them.
  virtual std::int64_t largest_batch() const { return INT64_MAX; }
  /// The seconds by which `run(1)` may be off. It must be the same on every rank.
  virtual double lone_launch_error() const { return lone_launch_seconds; }
  /// True when a launch runs the user's code on the host, which may set itself up the first time.
  virtual bool runs_host_code() const { return false; }
  /// True when each run is a process of its own and checks its own output, so that none goes into warming or checking.
  virtual bool is_a_process() const { return false; }
  /// What to record beside the times. Asked after the samples.
  virtual Settings facts() { return {}; }
};

/// One problem with its data in place. Kinds of launch and recordings differ only behind this.
class Experiment {
 public:
  virtual ~Experiment() = default;

  virtual Space space() = 0;
  virtual std::unique_ptr<Trial> prepare(const Settings& config) = 0;
  virtual Work work() const = 0;
};

/// Thrown by a trial that outlives its config's failure, as one does whose runs are processes.
class RunFailed : public Skip {
 public:
  RunFailed(Status how, const std::string& reason) : Skip(reason), status(how) {}

  Status status;
};

inline Status status_of(const Skip& skip) {
  const auto* failed = dynamic_cast<const RunFailed*>(&skip);
  return failed != nullptr ? failed->status : Status::skipped;
}

}  // namespace teamtune
