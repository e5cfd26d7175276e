#pragma once

#include <teamtune/settings.hpp>

namespace teamtune {

/// The facts of a machine record that list the variables which change results, as in "A=1 B=2". A record has neither
/// when no such variable is set, and has the second only with a world.
inline constexpr const char* environment_fact = "environment";
inline constexpr const char* mpi_environment_fact = "mpi_environment";

/// Those facts for this process, as it was started.
Settings environment_facts(bool has_world);

/// Whether a machine record lists other variables than `here`, which is `environment_facts(true)` or another record.
bool has_other_environment(const Settings& machine, const Settings& here);

/// Whether a machine's record would have this NAME=VALUE.
bool is_recorded_setting(std::string_view variable);

}  // namespace teamtune
