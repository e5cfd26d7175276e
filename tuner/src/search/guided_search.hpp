#pragma once

// The searches of <teamtune/search.hpp> and <teamtune/standing.hpp>, told what the axes mean.

#include <teamtune/lookup.hpp>
#include <teamtune/search.hpp>

#include "journal/roles.hpp"

namespace teamtune {

std::unique_ptr<Search> guided_search(const Space& space, const std::vector<Settings>& starts, std::uint64_t seed,
                                      const Roles& roles);

std::unique_ptr<Search> challenge(const Space& space, const TableRow& entry, std::size_t challengers,
                                  std::uint64_t seed, const Roles& roles);

}  // namespace teamtune
