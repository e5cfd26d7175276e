#pragma once

#include <cstdint>
#include <string>

namespace teamtune {

/// A program that makes up a label for every step would otherwise fill its log.
inline constexpr std::size_t most_warnings = 100;

/// Which ranks of a job say a thing. They cannot agree on that, since only some may get this far.
enum class Speakers : std::uint8_t {
  /// For what holds for all.
  rank_0,
  /// For what may differ between nodes: the first rank of each of the first few.
  first_nodes,
  /// For one that already speaks for a communicator, which may be any number of them: the first few ranks.
  first_ranks,
};

/// Tells an application's user on stderr, unless this process has said the same before. Any thread may call it.
void warn_once(const std::string& text, Speakers speakers = Speakers::rank_0);

}  // namespace teamtune
