#pragma once

#include "output/profile/profile.hpp"
#include "support/json_fwd.hpp"

namespace teamtune {

/// Where the program ran and with what, as its own processes saw it. What they did not say is left out.
Json machine_json(const Profile& profile);

}  // namespace teamtune
