#pragma once

// Several profiles on one page: what has changed between them, or what scales.

#include <iosfwd>
#include <teamtune/profile_page.hpp>

#include "compare/launch_results.hpp"

namespace teamtune {

/// Launches of one thing. There is at least one.
struct ProfileColumn {
  std::string name;
  std::vector<LaunchResults> profiles;
};

/// The others are held against the first. Profiles on different numbers of ranks or threads are sorted into columns by
/// those. Throws InputError.
ProfilePage side_by_side(std::vector<ProfileColumn> columns, bool scales_weakly);

/// One line for each row of each profile.
void write_profiles_csv(std::ostream& out, const std::vector<ProfileColumn>& columns);

}  // namespace teamtune
