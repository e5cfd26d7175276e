#pragma once

#include <array>
#include <filesystem>
#include <string>
#include <vector>

#include "compare/gate.hpp"
#include "platform/process/private_files.hpp"
#include "platform/process/reading.hpp"

namespace teamtune {

/// What a gate compares.
struct GateMeasure {
  enum class What : std::uint8_t { benchmarks, wall, kernels };

  What what = What::benchmarks;
  Metric metric = Metric::real_time;
  /// For each benchmark.
  double min_seconds = 0;
  /// Takes the place of wall time.
  OwnFigure time;
};

/// The two shell commands of a gate, and the temporary folder that they write to.
class GateCommands {
 public:
  GateCommands(std::array<std::string, 2> commands, GateMeasure measure, const FileOptions& files);

  /// Throws InputError for a command that cannot work as one side of a gate, and RunError when a stop is requested.
  Attempt launch(Side side, const std::vector<std::string>& selectors, double max_seconds);
  /// Leaves the files that a whole launch of the candidate created, and those that only the baseline's did.
  void publish_files();

 private:
  Attempt cut_short(Side side, double seconds) const;
  /// Throws InputError with what is missing.
  LaunchResults program_results(Side side, const std::filesystem::path& folder, const Transcript& transcript,
                                double seconds) const;

  std::array<std::string, 2> commands_;
  GateMeasure measure_;
  std::string min_time_;
  /// Every run sees what is really in it, as in any private folder.
  PrivateFolder folder_;
  PrivateFiles files_;
  std::array<std::unique_ptr<RunFiles>, 2> whole_runs_;
  double longest_ = 0;
};

}  // namespace teamtune
