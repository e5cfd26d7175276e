#pragma once

// A kernel as the tuner may use it inside an application: with only the configs that are free or open, each checked on
// one launch.

#include <map>
#include <set>

#include "runtime/measure/wrapped.hpp"
#include "verify/trial_launch.hpp"

namespace teamtune {

struct Verification {
  const detail::Site& site;
  TrialLaunch& launch;
  Stream stream;
  bool is_bitwise = false;
  /// What the user has opened from outside the source, and for which build.
  std::set<detail::Opening> opened{};
  /// Whether the others are timed all the same, to say what they would gain.
  bool times_unopened = true;
  /// For a config that has changed these Views, which cannot be put back. It must not return.
  std::function<void(const Settings&, const std::string&)> on_scribble;
};

class VerifiedExperiment final : public WrappedExperiment {
 public:
  /// `kernel` must put nothing back itself.
  VerifiedExperiment(Experiment& kernel, Verification how) : WrappedExperiment(kernel), how_(std::move(how)) {}

  Space space() override;
  std::unique_ptr<Trial> prepare(const Settings& config) override;

 private:
  class CheckedTrial;

  void limit(Candidate& candidate) const;
  std::string fault_of(const Settings& config);

  Verification how_;
  std::map<std::string, std::uint64_t> fingerprints_;
};

}  // namespace teamtune
