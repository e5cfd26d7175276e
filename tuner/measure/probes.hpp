#pragma once

#include <set>
#include <string>
#include <utility>
#include <vector>

#include "measure/sampling.hpp"

namespace teamtune {

/// Decides for one search when a config's first launch is all that it needs. A first launch may load code or allocate,
/// so it is believed only as far as other configs' first launches have agreed with their second.
class Probes {
 public:
  explicit Probes(bool are_allowed) : are_allowed_(are_allowed) {}

  void use_clock_of(const Trial& trial) { lone_error_ = trial.lone_launch_error(); }
  /// Whether `config`, whose first launch took `first`, needs no other. If so, it is remembered.
  bool settle(const Settings& config, double first, double best, const Effort& effort);
  /// Learns from a config that was launched again.
  void learn(const Settings& config, double first, double second);
  /// Whether the search is so young that one launch of so many seconds tells enough even of a fast config.
  bool is_early_for(double seconds) const;
  /// The same for a kernel too short to time alone. A batch that is slower than a launch alone was disturbed.
  bool is_one_batch_enough(double batched, double alone) const;
  /// Whether a launch of so many seconds is timed alone, and not in a batch.
  bool stands_alone(double seconds) const;

  /// The settled configs that could beat `best` after all, given what has been learnt since.
  std::vector<Settings> in_doubt(double best) const;

 private:
  struct Probe {
    Settings config;
    double seconds;
    /// What `error_` was then.
    double error;
  };

  bool is_early() const;
  /// Whether the clock's error is so much of a launch that only a batch can rank it.
  bool needs_a_batch(double seconds) const { return seconds < 2 * lone_error_; }
  double fence_seconds(double seconds) const { return needs_a_batch(seconds) ? lone_error_ : 0; }
  bool has_new_word(const Settings& config) const;

  bool are_allowed_;
  double lone_error_ = lone_launch_seconds;
  std::size_t repeated_ = 0;
  /// The most that a first and a second launch have differed. The very first pays for what happens only once.
  double error_ = 0;
  /// Each axis with each word that has been launched twice.
  std::set<std::pair<std::string, std::string>> words_;
  std::vector<Probe> probes_;
};

/// As `measure`, with fewer launches where `probes` allows it.
Measurement measure(Experiment& experiment, const Candidate& candidate, const Effort& effort, double best,
                    Probes& probes);

}  // namespace teamtune
