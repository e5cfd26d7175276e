#include "verify/watched_views.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <chrono>
#include <thread>

#include "verify/allocations.hpp"
#include "verify/reach.hpp"

namespace teamtune {

WatchedViews::WatchedViews(const detail::Site& site) {
  constexpr std::size_t small_bytes = 64U << 10U;
  const Allocations allocations;
  for (const auto& [address, view] : allocations.all()) {
    if (view.is_internal) continue;
    for (const Memory& part : outside_named_outputs(view.memory, site)) {
      const auto is_it = [&](const detail::SiteOutput& output) { return output.memory.data == part.data; };
      parts_.push_back(
          {view.label, view.serial, part, part.bytes <= small_bytes || std::ranges::any_of(site.outputs, is_it)});
    }
  }
  changed();
}

std::vector<WatchedViews::Part> WatchedViews::changed(Scope scope) {
  const Allocations allocations;
  std::vector<Part*> looked_at;
  std::vector<Memory> memory;
  for (Part& part : parts_) {
    const Allocation* view = allocations.find(reinterpret_cast<std::uintptr_t>(part.memory.data));
    if (view == nullptr || view->serial != part.serial || (scope == Scope::near && !part.is_near)) continue;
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
