#pragma once

#include <string>
#include <teamtune/axis.hpp>
#include <vector>

#include "journal/roles.hpp"

namespace teamtune {

/// A comment with the values that the pasted statements do not set; empty when there are none.
std::string comment_on_rest(Settings config, const std::vector<Axis>& set_already);

/// The fact `tag`, with the type that `detail::tag_of` stands for as its own source file spells it; or no fact.
Settings tag_fact(const char* mangled);

/// These sizes and that fact.
Settings tagged(Settings sizes, const char* mangled);

/// A policy's template arguments: these, and then the finalist's tag.
std::string with_tag(const std::string& traits, const Settings& facts);

/// A site's C++ takes its sizes from the caller's `policy`, as an application has others on other input.
inline bool is_at_site(const Settings& facts) { return facts.find(kernel_fact) != nullptr; }

/// The start of the statement that makes a finalist's policy.
inline std::string policy_declaration(const Settings& facts) {
  return is_at_site(facts) ? "auto tuned_policy = " : "auto policy = ";
}

/// The policy with HintLightWeight.
inline std::string hinted_policy(const std::string& policy) {
  return "Kokkos::Experimental::require(" + policy + ", Kokkos::Experimental::WorkItemProperty::HintLightWeight)";
}

}  // namespace teamtune
