#pragma once

#include <string>
#include <teamtune/records.hpp>
#include <teamtune/workload.hpp>

namespace teamtune {

/// A finalist's policy as C++, and its token pool on a second line if it has one. A comment has its other values.
std::string team_statements(const WorkloadSpec& spec, const Settings& problem, const Measurement& finalist);

}  // namespace teamtune
