#pragma once

#include <optional>

#include "recorded/recording.hpp"

namespace teamtune {

/// Ranked by `chosen` if there is one, and otherwise by what the results name as their objective.
Recording decode_t4(const Json& document, const std::optional<Objective>& chosen);

}  // namespace teamtune
