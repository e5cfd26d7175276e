#include "cli/gate_commands.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <csignal>
#include <cstdlib>
#include <teamtune/errors.hpp>

#include "cli/arguments.hpp"
#include "cli/gate_files.hpp"
#include "compare/own_figure.hpp"
#include "compare/profile_rows.hpp"
#include "output/profile/gathered.hpp"
#include "platform/host.hpp"
#include "platform/process/supervisor.hpp"
#include "platform/process/tools.hpp"
#include "support/files.hpp"
#include "support/json.hpp"
#include "support/text.hpp"

namespace teamtune {
namespace {

// Flags win over the command's own.
std::vector<std::string> with_flags(const std::string& command, const std::string& file, const std::string& pattern) {
  std::vector<std::string> words{"sh",
                                 "-c",
                                 fmt::format("{} \"$@\"", trim(command)),
                                 "sh",
                                 "--benchmark_out=" + file,
                                 "--benchmark_out_format=json"};
  if (!pattern.empty()) words.push_back("--benchmark_filter=" + pattern);
  return words;
}

std::string failure_of(Exit exit) {
  if (exit.status == 0) return {};
  // The shell's status for a command that a signal ended.
  if (exit.status > 128 && exit.status < 128 + NSIG) exit.signal = exit.status - 128;
  return exit.account();
}

const char* name_of(Side side) { return side == baseline_side ? "baseline" : "candidate"; }
std::string command_of(Side side) { return fmt::format("the {} command", name_of(side)); }

LaunchResults kernel_rows(Side side, const std::filesystem::path& counts, const std::string& command) {
  const Gathered gathered(counts);
  const double all_seconds = gathered.kernel_seconds();
  LaunchResults results;
  for (const Spent& kernel : gathered.kernels_in_order())
    results.observations.push_back(
        part_row(kernel.name, Subject::kernel, kernel.seconds, static_cast<double>(kernel.count), all_seconds));
  if (results.observations.empty())
    throw InputError(command_of(side) + " gave no times: " + why_no_kernels(gathered, words_of(command)));
  if (gathered.unseen().has_kernels())
    results.warning =
        "a command replaces or pauses Kokkos's tool callbacks, so some of its kernels show only in its wall time";
  add_sum_row(results.observations, Subject::kernel, all_seconds);
  return results;
}

}  // namespace

GateCommands::GateCommands(std::array<std::string, 2> commands, GateMeasure measure, const FileOptions& files)
    : commands_(std::move(commands)),
      measure_(std::move(measure)),
      min_time_(environment("BENCHMARK_MIN_TIME")),
      folder_(home_of_runs({})),
      files_({words_of(commands_[0]), words_of(commands_[1])}, files, {}) {
  if (measure_.what == GateMeasure::What::kernels) require_no_own_tool({commands_[0], commands_[1]}, "measure kernels");
  // Many short launches say more than a few long ones. Without a unit, which only versions from 1.8 on would take.
  if (min_time_.empty()) min_time_ = Value(measure_.min_seconds).text();
}

Attempt GateCommands::cut_short(Side side, double seconds) const {
  if (longest_ == 0 || seconds < 1.5 * longest_) return {};
  const std::string text = fmt::format("still running after {}, where no earlier launch took over {}",
                                       format_seconds(seconds), format_seconds(longest_));
  if (side == candidate_side && seconds > (3 * longest_) + 1) return {.failure = text};
  return {.overrun = fmt::format("the {} was {}", name_of(side), text)};
}

LaunchResults GateCommands::program_results(Side side, const std::filesystem::path& folder,
                                            const Transcript& transcript, double seconds) const {
  const bool has_kernels = measure_.what == GateMeasure::What::kernels;
  LaunchResults results = has_kernels ? kernel_rows(side, folder, commands_.at(side)) : LaunchResults();
  if (measure_.time) {
    const RunTimes times = in_file(command_of(side), [&] { return measure_.time.times_of(transcript, seconds); });
    results.observations.push_back({.name = measure_.time.is_rate ? own_rate_row : own_time_row,
                                    .seconds = times.seconds,
                                    .subject = Subject::figure});
  }
  results.observations.push_back(
      {.name = wall_row,
       .seconds = seconds,
       .subject = measure_.time && !has_kernels ? Subject::wall_behind_figure : Subject::wall});
  return results;
}

Attempt GateCommands::launch(Side side, const std::vector<std::string>& selectors, double max_seconds) {
  // The same for both sides, whose environments then differ in nothing.
  const std::filesystem::path folder = folder_.path() / "launch";
  const std::filesystem::path file = folder / "results.json";
  std::filesystem::remove_all(folder);
  std::filesystem::create_directory(folder);

  const bool has_benchmarks = measure_.what == GateMeasure::What::benchmarks;
  const std::string pattern = selectors.empty() ? "" : exact_pattern(selectors);
  Transcript transcript;
  ProcessOptions options{.quiet = true, .shares_input = true, .max_seconds = max_seconds};
  if (has_benchmarks) {
    // They reach a program behind a script that does not pass flags on.
    options.variables = {{"BENCHMARK_OUT", file}, {"BENCHMARK_OUT_FORMAT", "json"}, {"BENCHMARK_MIN_TIME", min_time_}};
    if (!pattern.empty()) options.variables.emplace_back("BENCHMARK_FILTER", pattern);
    preload(options.variables, "one_writer");
  }
  if (measure_.what == GateMeasure::What::kernels) options.variables = counting_variables(folder, false);
  if (measure_.time) options.transcript = &transcript;
  const std::string& command = commands_.at(side);
  auto files = files_.begin_run();
  const Exit exit =
      files->run(has_benchmarks ? with_flags(command, file, pattern) : std::vector<std::string>{"sh", "-c", command},
                 usable_cpus(), options);
  throw_if_stopped();
  if (exit.cut_short) return cut_short(side, exit.seconds);
  longest_ = std::max(longest_, exit.seconds);
  if (exit.status == 0 && selectors.empty() && !whole_runs_.at(side)) whole_runs_.at(side) = std::move(files);

  Attempt attempt{.failure = failure_of(exit)};
  // The shell's statuses for a command that is not there or cannot run.
  if (exit.status == 126 || exit.status == 127)
    throw InputError(command_of(side) + " did not start: " + attempt.failure);
  if (!attempt.failure.empty() && has_benchmarks) require_room(folder_.path().parent_path(), "a launch's times");
  // The times of a program that failed are those of only a part of it.
  if (!has_benchmarks && !attempt.failure.empty()) return attempt;
  try {
    attempt.results = has_benchmarks ? read_gate_files(file, measure_.metric, command_of(side))
                                     : program_results(side, folder, transcript, exit.seconds);
  } catch (const InputError&) {
    require_room(folder_.path().parent_path(), "a launch's times");
    // A command that failed has told the cause.
    if (attempt.failure.empty()) throw;
  }
  return attempt;
}

void GateCommands::publish_files() {
  for (const Side side : {candidate_side, baseline_side}) {
    if (const auto files = std::move(whole_runs_.at(side))) files->publish();
  }
}

}  // namespace teamtune
