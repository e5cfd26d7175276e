#pragma once

// The tables of a profile that are not about time.

#include <vector>

#include "output/profile/profile.hpp"

namespace teamtune {

/// A row for each way in which a kernel was launched. It has none when nothing is known of any.
ProfileListing launches_listing(const Profile& profile);
/// One for each memory space.
std::vector<ProfileListing> memory_listings(const Profile& profile);

}  // namespace teamtune
