#pragma once

#include <teamtune/detail/json_fwd.hpp>
#include <teamtune/journal.hpp>

namespace teamtune {

Json encode(const ProgramProof& proof);
/// Throws InputError, or a JSON exception.
ProgramProof decode_proof(const Json& line);

/// Why the table does not get this config of the record; empty when it may.
std::string why_left_out(const ProblemRecord& record, const Settings& config);

inline constexpr const char* unproved_reason = "no whole run of the program has borne it out yet";

}  // namespace teamtune
