#include "timed.hpp"

#include <algorithm>
#include <array>

#include "by_name.hpp"

namespace teamtune::tool {
namespace {

// Two fences leave a GPU idle for about this long, and holding it back for longer. So after its first launches a short
// kernel is timed only now and then, for that to stay under this share of its time.
constexpr double fences_seconds = 15e-6;
constexpr double fences_share = 0.0075;
constexpr std::int64_t always_timed = 16;
constexpr double longest_gap = 1000;

struct Registry {
  /// Kernels, regions, sections, copies and fences.
  std::array<ByName<Timed>, 5> by_kind;
  std::vector<Timed*> with_rows;
};

// Never destroyed, since a static View's destructor may launch a kernel.
Registry& registry() {
  static auto& all = *new Registry;
  return all;
}

// Drawn, so that work which comes every so many steps is neither always met nor always missed.
std::int64_t gap_after(const counters::Row& row, double idle_seconds) {
  static std::uint64_t random_state = 1;
  if (row.timed < always_timed) return 0;
  const double mean = row.seconds / static_cast<double>(row.covered);
  const double gap = std::clamp((idle_seconds / fences_share / mean) - 1, 0.0, longest_gap);
  random_state = (random_state * 6364136223846793005U) + 1442695040888963407U;
  return static_cast<std::int64_t>((random_state >> 33U) % (static_cast<std::uint64_t>(2 * gap) + 1));
}

void give_row(Timed& timed, counters::Kind kind, std::string_view name, std::int64_t place) {
  timed.row = &add_row(kind, name, place);
  registry().with_rows.push_back(&timed);
}

}  // namespace

void Timed::add_time(double seconds, bool was_fenced, double held_seconds) {
  row->add_time(seconds, was_fenced ? std::max<std::int64_t>(1, row->uncovered()) : 1);
  row->latest = seconds;
  row->opened_at = 0;
  if (was_fenced) launches_to_skip = gap_after(*row, fences_seconds + held_seconds);
}

Timed& find_timed(counters::Kind kind, std::string_view name, const void* launch_id) {
  const int group = std::max(0, static_cast<int>(kind) - static_cast<int>(counters::Kind::scan));
  ByName<Timed>& names = registry().by_kind.at(group);
  auto found = find_or_other(names, name);
  if (found == names.end()) {
    found = names.emplace(name, Timed()).first;
    // From Kokkos 4.5 on, g++ gives one name to all the lambdas of a function that have the same parameters.
    if (group > 0 || name.find("<lambda(") == std::string_view::npos) give_row(found->second, kind, name, 0);
  }
  Timed& named = found->second;
  if (named.row != nullptr) return named;
  const std::size_t number = named.places.number_of(launch_id);
  if (number == named.by_place.size())
    give_row(*named.by_place.emplace_back(new Timed), kind, name, named.places.offset_of(number));
  return *named.by_place[number];
}

const std::vector<Timed*>& all_timed() { return registry().with_rows; }

}  // namespace teamtune::tool
