#pragma once

#include <cstdint>
#include <string>
#include <teamtune/settings.hpp>
#include <vector>

namespace teamtune {

/// One algorithm for a blocking collective, on so many ranks and for a range of sizes.
struct MpiRule {
  std::string collective;
  int ranks = 0;
  /// Those that the ranks were on when it was checked.
  int nodes = 1;
  /// One rank's part in bytes. Both ends belong to it.
  std::int64_t from = 0;
  std::int64_t to = 0;
  /// `algorithm` and its parameters; empty for the library's own choice.
  Settings algorithm;
  /// The time of the library's own choice over its time.
  double gain = 1;
  /// Those that also beat the library's own choice in the table, the fastest first.
  std::vector<Settings> runners_up{};
};

/// A rule may be this fast, at one size and pace, and still count as no slower than the library's own choice.
inline constexpr double least_single_gain = 0.97;

/// Whether they have the same algorithm for the same collective, with any parameters.
bool share_algorithm(const MpiRule& one, const MpiRule& other);

/// Sorted, and with those joined that overlap or touch and have one algorithm.
std::vector<MpiRule> joined(std::vector<MpiRule> rules);

/// As in "bcast on 16 ranks, 8 B to 4 KiB: algorithm=binomial".
std::string to_text(const MpiRule& rule);

inline bool is_reduction(const std::string& collective) { return collective.find("reduce") != std::string::npos; }

/// A reduction's sizes are whole doubles.
inline std::int64_t element_bytes(const std::string& collective) {
  return is_reduction(collective) ? sizeof(double) : 1;
}

}  // namespace teamtune
