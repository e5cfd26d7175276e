#pragma once

#include <teamtune/detail/site.hpp>

namespace teamtune {

/// What the environment asks of sites. Under a profile, `site_mode` is `table` even without one, so that each kernel's
/// launch comes to the library.
detail::SiteMode asked_site_mode();

}  // namespace teamtune
