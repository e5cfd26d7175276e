#pragma once

#include <teamtune/settings.hpp>

#include "support/cpu_model.hpp"

namespace teamtune {

/// The fact of a machine record that says how many MPI processes measured together.
inline constexpr const char* world_fact = "ranks";

inline bool has_world(const Settings& machine) { return machine.find(world_fact) != nullptr; }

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
