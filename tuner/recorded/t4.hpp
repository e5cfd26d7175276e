#pragma once

#include <iosfwd>
#include <optional>

#include "recorded/recording.hpp"

namespace teamtune {

/// Reads the autotuning community's T4 results format, as its published files have it.
/// Ranked by `chosen` if there is one, and otherwise by what the results name as their objective.
Recording decode_t4(const Json& document, const std::optional<Objective>& chosen);
void write_t4(std::ostream& out, const Machine& machine, const ProblemRecord& record);

}  // namespace teamtune
