#pragma once

#include <cstdint>
#include <filesystem>
#include <string>
#include <string_view>
#include <teamtune/settings.hpp>
#include <vector>

namespace teamtune {

enum class Metric { real_time, cpu_time };

/// What a row has the time of.
enum class Subject : std::uint8_t {
  benchmark,
  kernel,
  all_kernels,
  wall,
  /// What the program prints of itself.
  figure,
  /// Wall time that counts only where it contradicts the figure.
  wall_behind_figure,
  // The other parts of a profiled run.
  region,
  section,
  copy,
  fence,
  mpi,
};

/// Such a part may only have taken over time from another, as when it now waits for a kernel.
constexpr bool may_trade_time(Subject subject) { return subject >= Subject::region; }

/// What one launch of a program says about one benchmark.
struct Observation {
  std::string name;
  /// What --benchmark_filter has to match to run it again.
  std::string selector{};
  /// The median of its repetitions; zero when it failed or was skipped.
  double seconds = 0;
  /// The variance of its repetitions' logarithms; zero with only one.
  double repetition_variance = 0;
  /// Why it has no time.
  std::string cause{};
  bool skipped = false;
  /// From teamtune's first pass, which may give a config a single launch.
  bool rough = false;
  /// Too small a part of its program to fail a gate, or to keep one running.
  bool minor = false;
  Subject subject = Subject::benchmark;
  /// How often a part of a program was launched, entered or called; zero for anything else.
  double kernel_launches = 0;
  /// Of a kernel that the other side labels otherwise: its own label. `name` is then what the two go by.
  std::string own_name{};
  /// What may explain a change, such as a kernel's policy.
  Settings details{};
};

/// Facts of a launch's machine. Only a profile has the second.
inline constexpr const char* host_fact = "host_name";
inline constexpr const char* command_fact = "command";

/// One launch of a benchmark program.
struct LaunchResults {
  /// What has to be equal for two launches to be comparable.
  Settings machine;
  std::vector<Observation> observations;
  /// The executable's path, or a profile's command; empty when the file does not say.
  std::string program{};
  /// As the file spells it.
  std::string date{};
  /// What is amiss with a file that could be read all the same.
  std::string warning{};

  bool is_profile() const { return machine.find(command_fact) != nullptr; }
};

/// The row that a failure of the whole program gets.
inline constexpr const char* command_row = "(the command itself)";

/// The cause of a benchmark that reported no error, and yet has no time.
inline constexpr const char* no_time_cause = "its time is missing, zero or not a number";

/// Of those with one name, all but the first get a number, as in "solve #2".
void number_namesakes(std::vector<Observation>& observations);

/// Whether a text has the "format" of one of teamtune's own files that hold a launch.
bool has_own_launch_format(std::string_view text);

/// Reads Google Benchmark's JSON as programs really print it, a profile, or a launch of a history. Throws InputError
/// with the cause.
LaunchResults decode_launch(std::string text, Metric metric);

/// The same from a file, which may be gzipped.
LaunchResults read_launch(const std::filesystem::path& file, Metric metric);

}  // namespace teamtune
