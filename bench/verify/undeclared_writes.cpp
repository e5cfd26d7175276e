#include "verify/undeclared_writes.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <array>
#include <cstring>
#include <map>
#include <mutex>
#include <set>
#include <teamtune/errors.hpp>
#include <thread>

#include "platform/raw_memory.hpp"
#include "platform/runtime.hpp"

namespace teamtune {
namespace {

struct Allocation {
  std::string label;
  std::size_t bytes;
  bool on_host;
  /// Tells it from a later one at the same address.
  std::uint64_t serial;
};

struct Registry {
  /// Held while a View is read, so that another thread cannot free it meanwhile.
  std::recursive_mutex mutex;
  std::map<const void*, Allocation> allocations;
  std::uint64_t made = 0;
  bool has_had_thread_states = false;
};

// Never destroyed, since a static View may be freed after it would be.
Registry& registry() {
  static auto* const all = new Registry;
  return *all;
}

// Any launch may change these.
bool is_internal(std::string_view label) {
  const auto has = [&](std::string_view part) { return label.find(part) != std::string_view::npos; };
  return label.starts_with("teamtune::") || label == "[unlabeled]" ||
         (label.starts_with("Kokkos::") && (has("cratch") || has("Internal") || has("ock") || has("USMObjectMem")));
}

// How Kokkos labels a random pool's states, and the copies that a ScatterView makes of a View.
bool is_thread_state(std::string_view label) {
  return label.starts_with("Kokkos::Random_") || label.starts_with("duplicated_");
}

// Kokkos reports a View at the address of its header, which has a pointer and then the label. Memory that comes
// straight from a memory space has none. Any allocation is aligned well enough for these bytes to be there.
bool has_view_header(const void* address, const Allocation& allocation) {
  std::array<char, 2 * sizeof(void*)> start{};
  copy_memory({.data = start.data(), .bytes = start.size()},
              {.data = const_cast<void*>(address), .bytes = start.size(), .on_device = !allocation.on_host});
  return std::string_view(&start.at(sizeof(void*)), sizeof(void*))
      .starts_with(allocation.label.substr(0, sizeof(void*)));
}

std::vector<Memory> without(const std::vector<Memory>& parts, const Memory& output) {
  std::vector<Memory> rest;
  for (const Memory& part : parts) {
    char* const begin = static_cast<char*>(part.data);
    char* const end = begin + part.bytes;
    char* const cut_begin = std::clamp(static_cast<char*>(output.data), begin, end);
    char* const cut_end = std::clamp(static_cast<char*>(output.data) + output.bytes, begin, end);
    if (cut_begin > begin) rest.push_back({begin, static_cast<std::size_t>(cut_begin - begin), part.on_device});
    if (cut_end < end) rest.push_back({cut_end, static_cast<std::size_t>(end - cut_end), part.on_device});
  }
  return rest;
}

}  // namespace

void track_views() {
  // By then, allocations have been missed.
  if (kokkos().is_running()) return;
  kokkos().watch_allocations({.made =
                                  [](const char* label, const void* address, std::size_t bytes, bool on_host) {
                                    if (bytes == 0 || is_internal(label)) return;
                                    const std::scoped_lock lock(registry().mutex);
                                    registry().allocations[address] = {label, bytes, on_host, ++registry().made};
                                    registry().has_had_thread_states |= is_thread_state(label);
                                  },
                              .freed =
                                  [](const char* label, const void* address) {
                                    if (is_internal(label)) return;
                                    const std::scoped_lock lock(registry().mutex);
                                    registry().allocations.erase(address);
                                  }});
}

// Neither lets its Views be seen, but each has a pointer to them among its bytes.
void detail::add_thread_states(std::vector<SiteOutput>& outputs, const void* object, std::size_t bytes) {
  const std::scoped_lock lock(registry().mutex);
  for (std::size_t at = 0; registry().has_had_thread_states && at + sizeof(void*) <= bytes; at += sizeof(void*)) {
    std::uintptr_t address = 0;
    std::memcpy(&address, static_cast<const char*>(object) + at, sizeof address);
    // NOLINTBEGIN(performance-no-int-to-ptr): it may be any number
    void* const data = reinterpret_cast<void*>(address);
    const auto found = registry().allocations.find(reinterpret_cast<void*>(address - kokkos().view_header_bytes()));
    // NOLINTEND(performance-no-int-to-ptr)
    if (found == registry().allocations.end() || !is_thread_state(found->second.label) ||
        std::ranges::any_of(outputs, [&](const SiteOutput& output) { return output.memory.data == data; }))
      continue;
    const Allocation& state = found->second;
    outputs.push_back({.label = state.label,
                       .memory = {.data = data, .bytes = state.bytes, .on_device = !state.on_host},
                       .element = Element::byte,
                       .role = SiteOutput::Role::written,
                       .is_per_thread = true});
  }
}

UndeclaredWrites::UndeclaredWrites(const std::vector<detail::SiteOutput>& outputs) {
  if (!kokkos().is_watching_allocations()) {
    throw Skip(
        "teamtune cannot see which Views exist; load no Kokkos tool, and load teamtune before Kokkos is initialised");
  }
  const std::scoped_lock lock(registry().mutex);
  for (const auto& [address, allocation] : registry().allocations) {
    if (allocation.on_host != backend().is_host()) continue;
    const std::size_t header = has_view_header(address, allocation) ? kokkos().view_header_bytes() : 0;
    std::vector<Memory> parts{
        {const_cast<char*>(static_cast<const char*>(address)) + header, allocation.bytes, !allocation.on_host}};
    for (const detail::SiteOutput& output : outputs) parts = without(parts, output.memory);
    for (const Memory& part : parts)
      parts_.push_back({allocation.label, address, allocation.serial, part, checksum(part)});
  }
}

std::string UndeclaredWrites::changed() {
  const std::scoped_lock lock(registry().mutex);
  const auto& alive = registry().allocations;
  std::set<std::string> labels;
  for (Part& part : parts_) {
    const auto found = alive.find(part.allocation);
    if (found == alive.end() || found->second.serial != part.serial) continue;
    const std::uint64_t now = checksum(part.memory);
    if (std::exchange(part.checksum, now) != now) labels.insert('\'' + part.label + '\'');
  }
  if (labels.empty()) return {};
  return fmt::format("the View{} {} outside what writes() names", labels.size() == 1 ? "" : "s",
                     fmt::join(labels, ", "));
}

bool UndeclaredWrites::change_by_themselves(double launch_seconds) {
  changed();
  // Long enough for another thread to come round to its next launch.
  std::this_thread::sleep_for(std::chrono::duration<double>(0.05 + (4 * launch_seconds)));
  return !changed().empty();
}

}  // namespace teamtune
