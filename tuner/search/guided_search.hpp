#pragma once

// The searches that are told what the axes mean.

#include <teamtune/lookup.hpp>

#include "journal/roles.hpp"
#include "search/search.hpp"

namespace teamtune {

/// The legal configs, most promising first, by a model of the times so far.
std::unique_ptr<Search> guided_search(const Space& space, const std::vector<Settings>& starts, std::uint64_t seed,
                                      const Roles& roles);

/// The default, a table's winner, and then `challengers` more: its ties first, and after them the search's picks.
std::unique_ptr<Search> challenge(const Space& space, const TableRow& entry, std::size_t challengers,
                                  std::uint64_t seed, const Roles& roles);

}  // namespace teamtune
