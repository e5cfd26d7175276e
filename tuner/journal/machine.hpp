#pragma once

#include <algorithm>
#include <compare>
#include <teamtune/settings.hpp>

#include "support/cpu_model.hpp"

namespace teamtune {

/// The fact of a machine record that says how many MPI processes measured together.
inline constexpr const char* world_fact = "ranks";

inline bool has_world(const Settings& machine) { return machine.find(world_fact) != nullptr; }

inline constexpr const char* nodes_fact = "nodes";
inline constexpr const char* threads_fact = "threads";

/// How the ranks of a world are spread over nodes.
struct RankSpread {
  int ranks = 0;
  int nodes = 1;

  int ranks_a_node() const { return (ranks + nodes - 1) / nodes; }
  /// Whether what was measured with one may answer for the other.
  bool is_like(const RankSpread& other) const {
    return nodes == 1 || other.nodes == 1 ? nodes == other.nodes : ranks_a_node() == other.ranks_a_node();
  }
  /// As in "16 ranks on 2 nodes".
  std::string text() const {
    return std::to_string(ranks) + " ranks on " + std::to_string(nodes) + (nodes == 1 ? " node" : " nodes");
  }
  auto operator<=>(const RankSpread&) const = default;
};

inline RankSpread spread_of(const Settings& machine) {
  const auto count = [&](const char* fact) {
    return static_cast<int>(std::clamp(machine.number_or(fact, 1), 1.0, 1e9));
  };
  return {.ranks = count(world_fact), .nodes = count(nodes_fact)};
}

inline bool is_quick(const Settings& machine) { return machine.text_or("sampling", "") == "quick"; }

inline bool is_for_cpu(const Settings& machine, const std::string& cpu) {
  return detail::is_name_for_cpu(machine.text_or("cpu", "").c_str(), cpu.c_str());
}

/// Only the machine record of a command after -- has this fact. It is for sites or for whole runs.
inline constexpr const char* site_fact = "tuned_in";
inline constexpr const char* tuned_in_sites = "application";
inline constexpr const char* tuned_in_command = "command";
/// Stored files may have entries for Kokkos's tuning hooks, which nothing applies.
inline constexpr const char* tuned_in_hooks = "hooks";

inline bool is_for_sites(const Settings& machine) { return machine.text_or(site_fact, "") == tuned_in_sites; }

}  // namespace teamtune
