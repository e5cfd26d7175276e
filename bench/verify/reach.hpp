#pragma once

// Which memory a launch may write. A functor's bytes have a pointer into each View that it holds, however deep in its
// members, and so have the bytes of a View of Views.

#include <set>
#include <string>
#include <vector>

#include "platform/site.hpp"
#include "verify/other_memory.hpp"

namespace teamtune {

/// The labels of Views that a kernel has been seen to change, though its functor does not hold them.
using FarViews = std::set<std::string>;

/// Adds to the site's outputs the Views that it can reach, and those with these labels. Throws Skip if Views are not
/// tracked.
void add_reachable_views(detail::Site& site, const FarViews& far_views);

/// Whether it may also point to memory that a kernel can write, and that neither Kokkos has allocated nor the site has
/// named. Stray bytes can look like such a pointer.
bool reaches_other_memory(const detail::Site& site);
/// The same, but of the host's memory only these stretches count.
bool reaches_other_memory(const detail::Site& site, const Stretches& mappings);

/// What is left of this memory beside the outputs that the site itself has named.
std::vector<detail::Memory> outside_named_outputs(const detail::Memory& memory, const detail::Site& site);

}  // namespace teamtune
