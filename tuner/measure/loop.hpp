#pragma once

// The one search-then-confirm loop. Sweeps, replay and applications differ only in their Experiment and Ledger.

#include "measure/tuning.hpp"

namespace teamtune {

/// Where the loop keeps what it learns about one problem.
class Ledger {
 public:
  virtual ~Ledger() = default;

  virtual const ProblemRecord& record() const = 0;
  /// Called before a config runs.
  virtual void begin(const Settings& /*config*/) {}
  virtual void add(const Measurement& measurement) = 0;
  /// Replaces the times of a correct config.
  virtual void correct(const Measurement& measurement) { add(measurement); }
  virtual void confirm(const Confirmation& confirmation) = 0;
  /// False ends the search.
  virtual bool has_room() const { return true; }
};

/// A ledger with no file behind it.
class MemoryLedger : public Ledger {
 public:
  MemoryLedger(Settings default_config, std::optional<Roles> roles, ProblemId id = {}) : record_(std::move(id)) {
    record_.default_config = std::move(default_config);
    record_.roles = std::move(roles);
  }

  const ProblemRecord& record() const override { return record_; }
  void add(const Measurement& measurement) override { record_.add(measurement); }
  void confirm(const Confirmation& confirmation) override {
    record_.confirmation = confirmation;
    record_.confirmation_is_current = true;
  }

 private:
  ProblemRecord record_;
};

/// Measures the default, the incumbent and what the search asks for, as far as the ledger lacks them, and then
/// confirms the finalists. False when the search was cut short.
bool search_then_confirm(Experiment& experiment, const Space& space, const TuningPlan& plan, Ledger& ledger);

/// Adds this process's samples to a current confirmation that other processes have made. If a finalist fails, the
/// record is left without one.
void confirm_in_this_process(Experiment& experiment, const TuningPlan& plan, Ledger& ledger);

}  // namespace teamtune
