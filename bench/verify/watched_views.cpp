#include "verify/watched_views.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <chrono>
#include <cstdint>
#include <set>
#include <thread>

#include "verify/allocations.hpp"
#include "verify/reach.hpp"

namespace teamtune {

namespace {

// A look at a small View costs little, but a program may have thousands. A stray write is likeliest to land beside the
// Views that the kernel holds.
void add_small_neighbours(std::vector<WatchedViews::Part>& parts, const detail::Site& site) {
  constexpr std::size_t small_bytes = 64U << 10U;
  constexpr std::size_t most_neighbours = 32;
  std::vector<std::pair<std::intptr_t, WatchedViews::Part*>> by_distance;
  for (WatchedViews::Part& part : parts) {
    if (part.is_near || part.memory.bytes > small_bytes) continue;
    const auto address = reinterpret_cast<std::intptr_t>(part.memory.data);
    std::intptr_t distance = INTPTR_MAX;
    for (const detail::SiteOutput& output : site.outputs) {
      const auto start = reinterpret_cast<std::intptr_t>(output.memory.data);
      const std::intptr_t end = start + static_cast<std::intptr_t>(output.memory.bytes);
      distance = std::min(distance, std::max(start - address, address - end));
    }
    by_distance.emplace_back(distance, &part);
  }
  std::ranges::sort(by_distance);
  by_distance.resize(std::min(by_distance.size(), most_neighbours));
  for (const auto& [distance, part] : by_distance) part->is_near = true;
}

}  // namespace

WatchedViews::WatchedViews(const detail::Site& site) {
  const Allocations allocations;
  for (const auto& [address, view] : allocations.all()) {
    if (view.is_internal) continue;
    for (const Memory& part : outside_named_outputs(view.memory, site)) {
      const auto is_it = [&](const detail::SiteOutput& output) { return output.memory.data == part.data; };
      parts_.push_back({view.label, view.serial, part, std::ranges::any_of(site.outputs, is_it)});
    }
  }
  add_small_neighbours(parts_, site);
  changed();
}

std::vector<WatchedViews::Part> WatchedViews::changed(Scope scope) {
  const Allocations allocations;
  std::vector<Part*> looked_at;
  std::vector<Memory> memory;
  for (Part& part : parts_) {
    if (scope == Scope::near && !part.is_near) continue;
    const Allocation* view = allocations.find(reinterpret_cast<std::uintptr_t>(part.memory.data));
    if (view == nullptr || view->serial != part.serial) continue;
    looked_at.push_back(&part);
    memory.push_back(part.memory);
  }
  const std::vector<std::int64_t> sums = checksums(memory);
  std::vector<Part> changed;
  for (std::size_t i = 0; i < sums.size(); ++i) {
    if (std::exchange(looked_at[i]->checksum, sums[i]) != sums[i]) changed.push_back(*looked_at[i]);
  }
  return changed;
}

void WatchedViews::forget(const Memory& memory) {
  std::erase_if(parts_, [&](const Part& part) { return part.memory.data == memory.data; });
}

bool WatchedViews::change_by_themselves(double launch_seconds) {
  changed();
  // Long enough for another thread to come round to its next launch.
  std::this_thread::sleep_for(std::chrono::duration<double>(0.05 + (4 * launch_seconds)));
  return !changed().empty();
}

std::string views_text(const std::vector<WatchedViews::Part>& parts) {
  std::set<std::string> labels;
  for (const WatchedViews::Part& part : parts) labels.insert('\'' + part.label + '\'');
  return fmt::format("the View{} {}", labels.size() == 1 ? "" : "s", fmt::join(labels, ", "));
}

}  // namespace teamtune
