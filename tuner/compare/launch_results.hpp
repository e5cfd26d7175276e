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
};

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
  /// How often the kernel was launched; zero for anything but kernels.
  double kernel_launches = 0;
  /// Of a kernel that the other side labels otherwise: its own label. `name` is then what the two go by.
  std::string own_name{};
};

/// One launch of a benchmark program.
struct LaunchResults {
  /// What has to be equal for two launches to be comparable.
  Settings machine;
  std::vector<Observation> observations;
  /// The executable's path; empty when the file does not say.
  std::string program{};
  /// What is amiss with a file that could be read all the same.
  std::string warning{};
};

/// The cause of a benchmark that reported no error, and yet has no time.
inline constexpr const char* no_time_cause = "its time is missing, zero or not a number";

/// Of those with one name, all but the first get a number, as in "solve #2".
void number_namesakes(std::vector<Observation>& observations);

/// Reads Google Benchmark's JSON as programs really print it. Throws InputError with the cause.
LaunchResults decode_launch(std::string text, Metric metric);

/// The same from a file, which may be gzipped.
LaunchResults read_launch(const std::filesystem::path& file, Metric metric);

}  // namespace teamtune
