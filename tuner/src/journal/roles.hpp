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

/// A config with this fact is measured, but cannot win until the user allows it in the way that the fact says.
inline constexpr const char* needs_fact = "needs";

inline bool is_withheld(const Settings& facts) { return facts.find(needs_fact) != nullptr; }

/// The fact of a site's config that tells its kernel from others with the same label.
inline constexpr const char* kernel_fact = "kernel";

/// An entry with this fact answers only for its own problem, since its winner was wrong on the one that the fact names.
inline constexpr const char* wrong_at_fact = "wrong_at";

/// Leaves out the roles that no axis has.
Json encode(const Roles& roles);
Roles decode_roles(const Json& json);

/// The record's own, or those that it implies if it was made without them.
Roles roles_of(const ProblemRecord& record);
Roles roles_of(const std::optional<Roles>& stated, const Space& space);

/// A finalist as C++ to paste.
std::string cpp_of(const ProblemRecord& record, const Timed& finalist);

}  // namespace teamtune
