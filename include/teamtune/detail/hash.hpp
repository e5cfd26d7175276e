#pragma once

#include <cstdint>

namespace teamtune::detail {

/// Mixes a word into a hash whose upper bits are the best. It is fast enough for every launch and every message.
/// Tables keep such hashes, so the definition is fixed.
inline void sign(std::uint64_t& hash, std::uint64_t word) {
  hash = ((hash ^ (hash >> 32U)) + word + 1) * 0x9e3779b97f4a7c15U;
}

}  // namespace teamtune::detail
