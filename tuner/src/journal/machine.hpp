#pragma once

#include <teamtune/settings.hpp>

namespace teamtune {

/// The fact of a machine record that says how many MPI processes measured together.
inline constexpr const char* world_fact = "ranks";

inline bool has_world(const Settings& machine) { return machine.find(world_fact) != nullptr; }

}  // namespace teamtune
