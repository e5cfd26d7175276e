#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <teamtune/records.hpp>
#include <teamtune/statistics.hpp>
#include <vector>

namespace teamtune {

/// A difference smaller than this fraction is a tie, however well it is measured.
inline constexpr double tie_margin = 0.01;

/// "No gain" means that a gain of this fraction is ruled out.
inline constexpr double notable_gain = 0.1;

/// Whether anything is faster than the default.
enum class Finding : std::uint8_t { gain, no_gain, undecided, default_fails };

/// Whether paired samples show `a` to be faster than `b` by more than the margin, among so many finalists.
bool really_beats(std::span<const double> a, std::span<const double> b, std::size_t finalists,
                  double margin = tie_margin);

/// What a confirmation shows. Indices are into it.
struct Verdict {
  std::size_t best = 0;
  /// The other finalists that were not shown to be slower than the fastest.
  std::vector<std::size_t> ties;
  /// None when the default is not a correct config.
  std::optional<std::size_t> default_index;
  /// Default time over best time; exactly 1 when the default is kept.
  std::optional<Ratio> speedup;
};

/// Keeps the default unless a finalist really beats it; of tied winners, takes the smallest token pool.
Verdict decide(const Confirmation& confirmation, const Settings& default_config);

}  // namespace teamtune
