#include "verify/reach.hpp"

#include <algorithm>
#include <ranges>

#include "platform/runtime.hpp"
#include "verify/allocations.hpp"

namespace teamtune {
namespace {

using detail::SiteOutput;

struct Reach {
  std::vector<const Allocation*> views;
  /// The words that point into none.
  std::set<std::uintptr_t> strays;
};

Reach reach_of(std::vector<std::uintptr_t> words, const Allocations& allocations) {
  // A larger View of structs has data, and no table of other Views.
  constexpr std::size_t largest_scanned = 4U << 20U;
  constexpr std::uintptr_t first_page = 4096;
  constexpr std::uintptr_t end_of_addresses = std::uintptr_t{1} << 57U;
  Reach reach;
  std::set<const Allocation*> seen;
  for (std::size_t i = 0; i < words.size(); ++i) {
    const Allocation* view = allocations.find(words[i]);
    if (view != nullptr && view->label == unlabelled_memory) view = nullptr;
    if (view == nullptr && words[i] >= first_page && words[i] < end_of_addresses) reach.strays.insert(words[i]);
    // A View has its record, its data, and then an extent or padding. That may hold any pointer that was on the stack.
    if (view != nullptr && view->record != nullptr && i > 0 &&
        (words[i - 1] & ~std::uintptr_t{1}) == reinterpret_cast<std::uintptr_t>(view->record))
      ++i;
    if (view == nullptr || view->is_internal || !seen.insert(view).second) continue;
    reach.views.push_back(view);
    if (view->element != Element::opaque || view->memory.bytes > largest_scanned) continue;
    const std::size_t known = words.size();
    words.resize(known + (view->memory.bytes / sizeof(std::uintptr_t)));
    copy_memory({.data = words.data() + known, .bytes = (words.size() - known) * sizeof(std::uintptr_t)}, view->memory);
  }
  return reach;
}

bool is_random_pool(const Allocation& view) { return view.label.starts_with("Kokkos::Random_"); }

// Kokkos's labels tell a random pool's states, and the copies that a ScatterView makes of a View. They count whether
// or not this launch changes them.
SiteOutput output_of(const Allocation& view, const Memory& part) {
  SiteOutput output{.label = view.label, .memory = part, .element = view.element, .role = SiteOutput::Role::found};
  const bool is_scattered = view.label.starts_with("duplicated_") && backend().is_host();
  if (!is_scattered && !is_random_pool(view)) return output;
  output.role = SiteOutput::Role::written;
  const auto threads = static_cast<std::size_t>(backend().concurrency);
  output.is_summed =
      is_scattered && view.element > Element::byte && part.bytes % (threads * size_of(view.element)) == 0;
  output.copies = output.is_summed ? threads : 1;
  output.is_per_thread = !output.is_summed;
  return output;
}

}  // namespace

std::vector<Memory> outside_named_outputs(const Memory& memory, const detail::Site& site) {
  std::vector<Memory> parts{memory};
  for (const SiteOutput& output : site.outputs) {
    if (output.role == SiteOutput::Role::found) continue;
    for (const Memory& part : std::exchange(parts, {})) {
      char* const begin = static_cast<char*>(part.data);
      char* const end = begin + part.bytes;
      char* const cut_begin = std::clamp(static_cast<char*>(output.memory.data), begin, end);
      char* const cut_end = std::clamp(static_cast<char*>(output.memory.data) + output.memory.bytes, begin, end);
      if (cut_begin > begin) parts.push_back({begin, static_cast<std::size_t>(cut_begin - begin), part.on_device});
      if (cut_end < end) parts.push_back({cut_end, static_cast<std::size_t>(end - cut_end), part.on_device});
    }
  }
  return parts;
}

void add_reachable_views(detail::Site& site, const FarViews& far_views) {
  const Allocations allocations;
  std::vector<const Allocation*> views = reach_of(site.words, allocations).views;
  // A kernel that holds a pointer, such as `this`, may draw from a pool on other data than it has now.
  const bool may_draw =
      std::ranges::any_of(allocations.all() | std::views::values, is_random_pool) && reaches_other_memory(site);
  for (const auto& [address, view] : allocations.all()) {
    const bool is_far = far_views.contains(view.label) || (may_draw && is_random_pool(view));
    if (is_far && std::ranges::count(views, &view) == 0) views.push_back(&view);
  }
  for (const Allocation* view : views) {
    for (const Memory& part : outside_named_outputs(view->memory, site)) site.outputs.push_back(output_of(*view, part));
  }
}

bool reaches_other_memory(const detail::Site& site) {
  return reaches_other_memory(site, backend().is_host() ? writable_mappings() : Stretches());
}

bool reaches_other_memory(const detail::Site& site, const Stretches& mappings) {
  const Allocations allocations;
  std::set<std::uintptr_t> strays = reach_of(site.words, allocations).strays;
  // A View also points to its record, and keeps a flag in the lowest bit of that pointer.
  for (const auto& [address, view] : allocations.all()) {
    for (const std::uintptr_t flag : {0, 1}) strays.erase(reinterpret_cast<std::uintptr_t>(view.record) + flag);
  }

  return std::ranges::any_of(strays, [&](std::uintptr_t word) {
    void* const address = reinterpret_cast<void*>(word);  // NOLINT(performance-no-int-to-ptr): it may be any number
    if (outside_named_outputs({.data = address, .bytes = 1}, site).empty()) return false;
    const auto after = mappings.upper_bound(word);
    return (after != mappings.begin() && word < std::prev(after)->second) || kokkos().is_gpu_memory(address);
  });
}

}  // namespace teamtune
