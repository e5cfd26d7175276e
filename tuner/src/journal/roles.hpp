#pragma once

#include <string>
#include <teamtune/detail/json_fwd.hpp>
#include <teamtune/detail/roles.hpp>
#include <teamtune/experiment.hpp>
#include <teamtune/table.hpp>

namespace teamtune {

using detail::Roles;

/// The fact of a finalist that holds its C++ to paste.
inline constexpr const char* cpp_fact = "cpp";

/// A finalist has this fact, as "no", when nothing checked its output.
inline constexpr const char* verified_fact = "verified";

inline bool is_unverified(const Settings& facts) { return facts.text_or(verified_fact, "") == "no"; }

/// Leaves out the roles that no axis has.
Json encode(const Roles& roles);
Roles decode_roles(const Json& json);

/// The record's own, or those that it implies if it was made without them.
Roles roles_of(const ProblemRecord& record);
Roles roles_of(const std::optional<Roles>& stated, const Space& space);

/// A finalist as C++ to paste.
std::string cpp_of(const ProblemRecord& record, const Timed& finalist);

}  // namespace teamtune
