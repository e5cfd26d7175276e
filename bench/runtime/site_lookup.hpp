#pragma once

// Which entry of a table a launch gets.

#include <string>

#include "runtime/reached.hpp"

namespace teamtune {

/// Why an entry is not for this launch, whatever its size and threads; empty when it is.
std::string why_not_for(const detail::Site& site, const Settings& config, const Settings& default_config,
                        const Settings& facts);

/// From the nearest entry that applies. Warns when the site has entries and none does.
detail::SiteAnswer look_up_site(Reached& reached);

}  // namespace teamtune
