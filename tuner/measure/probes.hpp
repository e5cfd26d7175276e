#pragma once

#include <optional>
#include <set>
#include <string>
#include <utility>
#include <vector>

#include "measure/sampling.hpp"

namespace teamtune {

/// Decides for one search when a config's first launch is all that it needs.
///
/// The first configs of a search are seldom its best, so they get one launch each. But a first launch may load code,
/// allocate, or find the caches cold. So the leaders are then measured again, and from there on a first launch is
/// believed only as far as the others have proved true.
class Probes {
 public:
  explicit Probes(const Effort& effort) : effort_(effort) {}

  void use_clock_of(const Trial& trial) { lone_error_ = trial.lone_launch_error(); }
  /// Whether `config`, whose first launch took `first`, needs no other for now. If so, it is remembered.
  bool settle(const Settings& config, double first, double best);
  /// Remembers a config that has had one launch, here or in an earlier process.
  void remember(const Settings& config, double first, bool is_baseline);
  /// Learns from a config that took `later` once it was warm.
  void learn(const Settings& config, double first, double later, double best);

  /// Whether a second launch leaves nothing to ask about a config.
  bool are_two_enough(double first, double second, double best) const;
  /// The same for the batch after it. One that is slower than a launch alone was disturbed.
  bool is_one_batch_enough(double batched, double alone) const;
  /// How many launches of so many seconds make a sample.
  std::int64_t batch(double seconds) const;

  /// A remembered config that must be the next to be measured again, if there is one. It is forgotten.
  /// `has_time` is false when only what the confirmation depends on may be asked for.
  std::optional<Settings> take_doubtful(double best, bool has_time);
  /// From here on, every config that could be a finalist is doubtful.
  void end_search();

 private:
  struct Probe {
    Settings config;
    double seconds;
    /// The default or the incumbent, whose time sets its batches in the confirmation, and so must be a warm one. They
    /// come first, and pay for what happens only once, so they speak for no other.
    bool is_baseline;
    /// False once it is known not to have one.
    bool may_have_new_word = true;
  };

  bool is_early() const;
  bool has_exact_clock() const { return lone_error_ < lone_launch_seconds; }
  bool needs_a_batch(double seconds) const;
  bool is_beaten(double seconds, double error, double best) const;
  /// Whether a first launch is either too slow to matter, or exact enough.
  bool is_clear(double first, double best) const;
  bool may_be_loading(double first, double best) const;
  bool has_new_word(const Settings& config) const;

  Effort effort_;
  double lone_error_ = lone_launch_seconds;
  std::size_t configs_ = 0;
  /// The most that a first launch has been off, and from how many configs that is known.
  double error_ = 0;
  std::size_t lessons_ = 0;
  /// Each axis with each word that has been launched twice.
  std::set<std::pair<std::string, std::string>> words_;
  /// The fastest first.
  std::vector<Probe> probes_;
  /// The one that is being measured again.
  std::optional<Probe> repeated_;
  bool is_over_ = false;
};

/// As `measure`, with fewer launches where `probes` allows it.
Measurement measure(Experiment& experiment, const Candidate& candidate, const Effort& effort, double best,
                    Probes& probes);

}  // namespace teamtune
