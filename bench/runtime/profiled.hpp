#pragma once

#include <teamtune/detail/site.hpp>

namespace teamtune {

/// Whether this process runs under `teamtune profile`.
bool is_profiled();

/// Makes the very launch that it would without a profile, and tells the profile's tool its policy, size and source.
/// `answer` is the table's, and null without a table.
void launch_profiled(const detail::SiteCall& call, const detail::SiteAnswer* answer);

}  // namespace teamtune
