#pragma once

// An application as `tune`, `sweep` and `check` run it: on private files, and held against its plain runs.

#include <filesystem>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "platform/clock.hpp"
#include "run/command/program_run.hpp"
#include "runtime/measure/site_plan.hpp"

namespace teamtune {

/// Thrown when the budget ends a run.
struct BudgetSpent {};

/// Its runs throw Stopped and BudgetSpent.
class Program {
 public:
  /// Runs nothing yet. Throws InputError when the user's files cannot be kept from the command.
  Program(const Request& request, const Patterns& patterns);
  Program(const Program&) = delete;
  Program& operator=(const Program&) = delete;
  ~Program();

  /// Comes first: the one run that the user sees. Throws InputError or RunError when it fails.
  void show_plain_run();
  /// Gives the user the files that it created.
  void publish_files();
  /// Its wall time, and its time for the table.
  double wall_seconds() const { return wall_seconds_; }
  double seconds() const { return seconds_; }

  /// Where a table must be written for `run_with_table`, and for a plan that checks.
  std::filesystem::path table_file() const { return folder_ / ".teamtune-table"; }
  ProgramRun run_plain();
  ProgramRun run_with_table();
  ProgramRun run_with_plan(const SitePlan& plan);

  /// How the run's end or results differ from those of plain runs; empty when they do not. Before it says so, it makes
  /// sure with further plain runs that the numbers at fault are results.
  std::string difference(const ProgramRun& run, Leeway::Reorders reorders);
  const OwnFigure& own_figure() const { return patterns_.time; }
  const char* compared() const { return baseline_->compared(); }

  /// In seconds of the system clock; infinite without a budget.
  double end_of_budget() const { return end_of_budget_; }
  /// When the plain run began.
  double start() const { return start_; }

 private:
  ProgramRun run(Variables variables, ProcessOptions options);
  Leeway leeway(Leeway::Reorders reorders) const;
  void learn_from(const ProgramRun& plain);
  void run_delayed();

  const Request& request_;
  std::filesystem::path folder_;
  CommandLine command_;
  const Patterns& patterns_;
  PrivateFiles files_;
  double start_ = seconds_now();
  double end_of_budget_;
  std::shared_ptr<RunFiles> shown_files_;
  std::optional<Baseline> baseline_;
  double wall_seconds_ = 0;
  double seconds_ = 0;
  /// The launches that tuning has held up, and the first of each site.
  HeldLaunches held_;
  /// Of the latest plan, by which those are named.
  std::set<std::string> shared_names_;
  bool has_run_delayed_ = false;
};

}  // namespace teamtune
