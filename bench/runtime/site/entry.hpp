#pragma once

#include "runtime/reached.hpp"

namespace teamtune {

/// Under `teamtune tune`: tunes or checks the site if that is due. Either way it leaves what one launch of the default
/// leaves. An error of ours ends the application.
void reach_site(Reached& reached);

}  // namespace teamtune
