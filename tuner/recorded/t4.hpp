#pragma once

#include <iosfwd>
#include <optional>
#include <string_view>

#include "recorded/recording.hpp"
#include "support/json_fwd.hpp"

namespace teamtune {

/// Reads the autotuning community's T4 results format, as its published files have it.
/// Ranked by `chosen` if there is one, and otherwise by what the results name as their objective.
Recording decode_t4(const Json& document, const std::optional<Objective>& chosen);
void write_t4(std::ostream& out, const Machine& machine, const ProblemRecord& record);

bool is_kernel_tuner_cache(std::string_view text);

/// The T4 document with the same results as a cache file of Kernel Tuner's. Throws InputError.
Json cache_as_t4(std::string_view text);

}  // namespace teamtune
