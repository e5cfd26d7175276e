#pragma once

// The one way from a request to the tuner's loop, for a worker's problem, a site and a command alike.

#include <cstdint>
#include <optional>

#include "journal/journal_writer.hpp"
#include "measure/sampling.hpp"
#include "platform/cpu_wait.hpp"
#include "runtime/measure/job.hpp"
#include "runtime/measure/request.hpp"
#include "runtime/measure/watchdog.hpp"
#include "runtime/measure/wrapped.hpp"

namespace teamtune {

enum class Step : std::uint8_t { none, search, add_process };

/// `digest` names what is asked of the problem. Without `may_search`, an unfinished search is left as it is.
Step next_step(const ProblemRecord& record, const Request& request, const std::string& digest, bool may_search,
               bool has_time_to_spare);

/// For a command's first worker: takes the problem up again if it is undecided, or has failures to retry.
void reopen(const ProblemRecord& record, const Request& request, JournalWriter& journal);

/// How a process that runs configs itself keeps watch over them.
struct Watch {
  Watchdog& watchdog;
  /// For each step of a trial.
  double timeout_seconds;
  /// Takes one sample of a trial.
  std::function<double(Trial&, std::int64_t)> sampler = &Trial::run;
  /// Ranks that share CPUs wait for one another all the time, so that their waits are no sign of interference.
  bool shares_cpus = false;
};

/// Runs each step under the watchdog, if there is one.
class WatchedExperiment final : public WrappedExperiment {
 public:
  WatchedExperiment(Experiment& inner, std::optional<Watch> watch)
      : WrappedExperiment(inner), watch_(std::move(watch)) {}

  std::unique_ptr<Trial> prepare(const Settings& config) override;

 private:
  std::optional<Watch> watch_;
};

/// What is to be done about one problem.
struct ProblemStep {
  const Job& job;
  ProblemId id;
  Step step = Step::search;
  /// The one that `check` measures.
  std::optional<TableRow> entry{};
  /// When its share of any budget ends, in seconds of the system clock.
  double end = 0;
  /// Whether that holds though the request has no budget.
  bool is_limited = false;
  /// Called after each new measurement, with the share of the problem that is done.
  std::function<void(const Measurement&, double)> on_measured;
  /// Whether its winner stays out of the table until whole runs have proved it.
  bool needs_proof = false;
};

class Driver {
 public:
  /// Trials that are processes of their own need no watch. `is_last_process` says that no other will confirm, whatever
  /// the request wants.
  Driver(const Request& request, JournalWriter& journal, std::optional<Watch> watch = {}, bool is_last_process = false);

  /// Searches and confirms, or adds this process's samples to a confirmation.
  void take_step(Experiment& experiment, const ProblemStep& task);
  /// As `borrow_winners`.
  bool borrow(Experiment& experiment, const Job& job, const ProblemRecord& record,
              const std::vector<const ProblemRecord*>& lenders);

 private:
  Effort effort_for(const Job& job) const;

  const Request& request_;
  JournalWriter& journal_;
  std::optional<Watch> watch_;
  std::optional<CpuWait> cpu_wait_;
  bool is_last_process_;
};

/// What the job's function is run with, but for `use`. `cache_bytes` is what a cold cache has to flush.
Setup setup_for(const Request& request, const Job& job, const Settings& problem, std::size_t cache_bytes);

}  // namespace teamtune
