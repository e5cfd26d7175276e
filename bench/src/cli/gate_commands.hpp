#pragma once

#include <array>
#include <filesystem>
#include <string>
#include <teamtune/gate.hpp>
#include <vector>

namespace teamtune {

/// The two shell commands of a gate, and the temporary folder that they write to.
class GateCommands {
 public:
  GateCommands(std::array<std::string, 2> commands, Metric metric, double min_seconds);
  GateCommands(const GateCommands&) = delete;
  GateCommands& operator=(const GateCommands&) = delete;
  ~GateCommands();

  /// Throws InputError for a command that cannot work as one side of a gate, and RunError when a stop is requested.
  Attempt launch(Side side, const std::vector<std::string>& selectors, double max_seconds);

 private:
  std::array<std::string, 2> commands_;
  Metric metric_;
  std::filesystem::path folder_;
  double longest_ = 0;
};

}  // namespace teamtune
