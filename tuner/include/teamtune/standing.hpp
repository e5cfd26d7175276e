#pragma once

#include <cstdint>
#include <memory>
#include <string>
#include <teamtune/journal.hpp>
#include <teamtune/lookup.hpp>
#include <teamtune/search.hpp>

namespace teamtune {

/// The default, a table's winner, and then `challengers` more: its ties first, and after them the search's picks.
std::unique_ptr<Search> challenge(const Space& space, const TableRow& entry, std::size_t challengers,
                                  std::uint64_t seed);

/// What has become of a table's winner.
struct Standing {
  enum class Kind { holds, stale, unknown };

  Kind kind;
  std::string detail;
};

/// Stale when the winner no longer runs correctly, or when a finalist really beats it by more than `threshold`.
Standing standing_of(const Settings& winner, const ProblemRecord& record, double threshold);

}  // namespace teamtune
