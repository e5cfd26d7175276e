#include "output/profile/memory_peaks.hpp"

#include <algorithm>

#include "support/escape.hpp"

namespace teamtune {
namespace {

std::vector<LabelledViews> views_at_peak(const Counts& counts, const Counted& space) {
  constexpr std::size_t most_views = 50;
  const std::int64_t peaks = space.details_as<counters::Held>().peaks;
  std::vector<LabelledViews> views;
  for (const Counted& counted : counts.rows) {
    if (counted.row.kind != counters::Kind::views || counted.rank != space.rank || counted.row.first != space.row.first)
      continue;
    if (const counters::Amount amount = counted.details_as<counters::Held>().at(peaks); amount.bytes > 0)
      views.push_back({.label = printable(counted.name), .amount = amount});
  }
  std::ranges::stable_sort(views, std::greater<>(), [](const LabelledViews& each) { return each.amount.bytes; });
  views.resize(std::min(views.size(), most_views));
  return views;
}

}  // namespace

std::vector<MemoryPeak> memory_peaks(const Counts& counts) {
  const auto peak_of = [](const Counted* space) { return space->details_as<counters::Held>().at_peak.bytes; };
  std::map<std::string, const Counted*> highest;
  for (const Counted& counted : counts.rows) {
    if (counted.row.kind != counters::Kind::space || peak_of(&counted) == 0) continue;
    const Counted*& so_far = highest[counted.name];
    if (so_far == nullptr || peak_of(&counted) > peak_of(so_far)) so_far = &counted;
  }
  std::vector<MemoryPeak> peaks;
  peaks.reserve(highest.size());
  for (const auto& [name, space] : highest) {
    peaks.push_back({.space = printable(name),
                     .rank = space->rank,
                     .bytes = peak_of(space),
                     .views = views_at_peak(counts, *space)});
  }
  std::ranges::stable_sort(peaks, std::greater<>(), &MemoryPeak::bytes);
  return peaks;
}

}  // namespace teamtune
