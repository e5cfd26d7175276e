#include "verify/allocations.hpp"

#include <algorithm>
#include <array>
#include <boost/core/demangle.hpp>
#include <teamtune/detail/site.hpp>
#include <teamtune/errors.hpp>

#include "platform/kernel_names.hpp"
#include "platform/runtime.hpp"
#include "support/text.hpp"

namespace teamtune {
namespace {

struct Registry {
  std::recursive_mutex mutex;
  /// Kokkos reports a View before it has written the header, so each is examined when it is first needed.
  std::map<std::uintptr_t, Allocation> unexamined;
  std::map<std::uintptr_t, Allocation> examined;
  std::uint64_t made = 0;
};

// Never destroyed, since a static View may be freed after it would be.
Registry& registry() {
  static auto* const all = new Registry;
  return *all;
}

bool is_ignored(std::string_view label) { return label.starts_with("teamtune::"); }

bool is_internal(std::string_view label) {
  const auto has = [&](std::string_view part) { return label.find(part) != std::string_view::npos; };
  if (label == unlabelled_memory) return true;
  return label.starts_with("Kokkos::") && (has("cratch") || has("Internal") || has("ock") || has("USMObjectMem"));
}

Element element_named(std::string_view type) {
  type = trim(type);
  if (type.starts_with("Kokkos::complex<") || type.starts_with("Kokkos::Array<"))
    return element_named(template_arguments(type, "").front());
  static const auto& known = *new std::map<std::string_view, Element>{{"double", Element::float64},
                                                                      {"float", Element::float32},
                                                                      {"long double", Element::long_double},
                                                                      {"int", Element::int32},
                                                                      {"unsigned int", Element::uint32},
                                                                      {"long", Element::int64},
                                                                      {"long long", Element::int64},
                                                                      {"unsigned long", Element::uint64},
                                                                      {"unsigned long long", Element::uint64},
                                                                      {"bool", Element::byte},
                                                                      {"char", Element::byte},
                                                                      {"signed char", Element::byte},
                                                                      {"unsigned char", Element::byte},
                                                                      {"short", Element::byte},
                                                                      {"unsigned short", Element::byte}};
  const auto found = known.find(type);
  return found != known.end() ? found->second : Element::opaque;
}

// The record's type has that of the functor which destroys the values, whose second argument is their type.
Element element_of_record(const char* type) {
  const std::vector<std::string> parts = template_arguments(boost::core::demangle(type), "SharedAllocationRecord");
  if (parts.size() < 2 || parts[1].find("ViewValueFunctor") == std::string::npos) return Element::opaque;
  const std::vector<std::string> functor = template_arguments(parts[1], "");
  return functor.size() < 2 ? Element::opaque : element_named(functor[1]);
}

// Kokkos reports a View at the address of its header, which has a pointer to the record and then the label. Any
// allocation is aligned well enough for these bytes to be there.
void examine(Allocation& allocation) {
  struct Header {
    const void* record;
    std::array<char, sizeof(void*)> label;
  } header{};
  Memory& memory = allocation.memory;
  copy_memory({.data = &header, .bytes = sizeof header}, memory);
  const std::size_t length = std::min(header.label.size(), allocation.label.size() + 1);
  if (header.record == nullptr ||
      !std::equal(header.label.begin(), header.label.begin() + length, allocation.label.c_str()))
    return;
  memory.data = static_cast<char*>(memory.data) + kokkos().view_header_bytes();
  allocation.record = header.record;
  if (allocation.is_internal) return;
  const detail::ViewRecord record = read_record(header.record);
  allocation.element = element_of_record(record.type);
  // For an empty View, Kokkos reports the size of the header.
  memory.bytes = std::min(memory.bytes, record.bytes);
  allocation.is_internal = memory.bytes == 0;
}

void note_allocation(const char* label, const void* address, std::size_t bytes, bool on_host) {
  if (bytes == 0 || is_ignored(label)) return;
  const std::scoped_lock lock(registry().mutex);
  registry().unexamined[reinterpret_cast<std::uintptr_t>(address)] = {
      .label = label,
      .serial = ++registry().made,
      .memory = {.data = const_cast<void*>(address), .bytes = bytes, .on_device = !on_host},
      .is_internal = is_internal(label)};
}

void note_release(const char* label, const void* address) {
  if (is_ignored(label)) return;
  const std::scoped_lock lock(registry().mutex);
  registry().unexamined.erase(reinterpret_cast<std::uintptr_t>(address));
  registry().examined.erase(reinterpret_cast<std::uintptr_t>(address));
}

}  // namespace

bool detail::track_views() {
  // By then, allocations have been missed.
  if (!kokkos().is_running()) kokkos().watch_allocations({.made = note_allocation, .freed = note_release});
  return true;
}

Allocations::Allocations() : lock_(registry().mutex), all_(&registry().examined) {
  if (!kokkos().is_watching_allocations()) {
    throw Skip(
        "teamtune cannot see which Views exist; load no Kokkos tool, set Kokkos's allocation callbacks only in "
        "instrumented code, and load teamtune before Kokkos is initialised");
  }
  for (auto& [address, allocation] : std::exchange(registry().unexamined, {})) {
    if (allocation.memory.on_device == backend().is_host()) continue;
    examine(allocation);
    registry().examined.insert_or_assign(address, std::move(allocation));
  }
}

const Allocation* Allocations::find(std::uintptr_t address) const {
  const auto after = all_->upper_bound(address);
  if (after == all_->begin()) return nullptr;
  const Allocation& allocation = std::prev(after)->second;
  const auto start = reinterpret_cast<std::uintptr_t>(allocation.memory.data);
  return address <= start || address < start + allocation.memory.bytes ? &allocation : nullptr;
}

}  // namespace teamtune
