#include "cli/gate_commands.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <csignal>
#include <cstdlib>
#include <teamtune/errors.hpp>
#include <teamtune/files.hpp>
#include <teamtune/text.hpp>

#include "platform/host.hpp"
#include "platform/process.hpp"

namespace teamtune {
namespace {

// Flags win over the command's own. The variables reach a program behind a script that does not pass flags on.
std::vector<std::string> with_settings(const std::string& command, const std::string& file,
                                       const std::string& pattern) {
  std::vector<std::string> words{"env", "BENCHMARK_OUT=" + file, "BENCHMARK_OUT_FORMAT=json"};
  if (!pattern.empty()) words.push_back("BENCHMARK_FILTER=" + pattern);
  words.insert(words.end(), {"sh", "-c", fmt::format("{} \"$@\"", trim(command)), "sh", "--benchmark_out=" + file,
                             "--benchmark_out_format=json"});
  if (!pattern.empty()) words.push_back("--benchmark_filter=" + pattern);
  return words;
}

std::string failure_of(Exit exit) {
  if (exit.status == 0) return {};
  // The shell's status for a command that a signal ended.
  if (exit.status > 128 && exit.status < 128 + NSIG) exit.signal = exit.status - 128;
  const std::string text = last_error_text(exit.error_text);
  return text.empty() ? exit.cause() : exit.cause() + ": " + text;
}

}  // namespace

GateCommands::GateCommands(std::array<std::string, 2> commands, Metric metric, double min_seconds)
    : commands_(std::move(commands)), metric_(metric) {
  std::string name = std::filesystem::temp_directory_path() / "teamtune-gate-XXXXXX";
  if (::mkdtemp(name.data()) == nullptr)
    throw InputError(fmt::format("cannot create {}: {}", name, system_error_text()));
  folder_ = name;
  // Many short launches say more than a few long ones. Without a unit, which only versions from 1.8 on would take.
  ::setenv("BENCHMARK_MIN_TIME", Value(min_seconds).text().c_str(), 0);
}

GateCommands::~GateCommands() {
  std::error_code ignored;
  std::filesystem::remove_all(folder_, ignored);
}

Attempt GateCommands::launch(Side side, const std::vector<std::string>& selectors, double max_seconds) {
  const char* which = side == baseline_side ? "baseline" : "candidate";
  const std::filesystem::path file = folder_ / which / "results.json";
  std::filesystem::remove_all(file.parent_path());
  std::filesystem::create_directory(file.parent_path());

  const Exit exit =
      run_process(with_settings(commands_.at(side), file, selectors.empty() ? "" : exact_pattern(selectors)),
                  usable_cpus(), {.quiet = true, .max_seconds = max_seconds});
  const double seconds = exit.seconds;
  if (stop_requested()) throw RunError("stopped");
  if (exit.cut_short) {
    if (longest_ == 0 || seconds < 1.5 * longest_) return {};
    const std::string text = fmt::format("still running after {}, where no earlier launch took over {}",
                                         format_seconds(seconds), format_seconds(longest_));
    if (side == candidate_side && seconds > (3 * longest_) + 1) return {.failure = text};
    return {.overrun = fmt::format("the {} was {}", which, text)};
  }
  longest_ = std::max(longest_, seconds);

  Attempt attempt{.failure = failure_of(exit)};
  // The shell's statuses for a command that is not there or cannot run.
  if (exit.status == 126 || exit.status == 127)
    throw InputError(fmt::format("the {} command did not start: {}", which, attempt.failure));
  if (attempt.failure.empty() && !std::filesystem::exists(file)) {
    throw InputError(
        fmt::format("the {} command wrote no results; it has to be teamtune or a Google Benchmark program, and to get "
                    "the flags added at its end",
                    which));
  }
  try {
    attempt.results = read_launch(file, metric_);
  } catch (const InputError& error) {
    // A command that failed has told the cause.
    if (attempt.failure.empty()) throw InputError(fmt::format("the {} command's {}", which, error.what()));
  }
  return attempt;
}

}  // namespace teamtune
