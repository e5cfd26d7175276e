#include "memory.hpp"

#include <pthread.h>
#include <unistd.h>

#include <mutex>
#include <unordered_map>
#include <utility>

#include "by_name.hpp"
#include "rows.hpp"

namespace teamtune::tool {
namespace {

struct Space {
  counters::Held* all = nullptr;
  std::int64_t id = 0;
  ByName<counters::Held*> labels;
};

// Kokkos may give another label or size when it frees one.
struct Allocation {
  counters::Held* space;
  counters::Held* label;
  std::int64_t bytes;
};

struct Ledger {
  std::mutex mutex;
  ByName<Space> spaces;
  std::unordered_map<const void*, Allocation> alive;
};

// Null in a forked child, which shares its parent's rows. Never destroyed, since a static View may be freed later.
Ledger* ledger() {
  static Ledger* kept = [] {
    ::pthread_atfork(nullptr, nullptr, [] { kept = nullptr; });
    return new Ledger;
  }();
  return kept;
}

Space& space_named(Ledger& all, std::string_view name) {
  if (const auto known = all.spaces.find(name); known != all.spaces.end()) return known->second;
  // A rank may run several programs, and an exec keeps the process's number.
  const std::int64_t id =
      (std::int64_t{::getpid()} << 32U) + static_cast<std::int64_t>(1e6 * now()) + std::ssize(all.spaces);
  Space& space = all.spaces[std::string(name)];
  space.id = id;
  space.all = &details_of<counters::Held>(add_row(counters::Kind::space, name, id));
  return space;
}

counters::Held& label_in(Space& space, std::string_view label) {
  auto known = find_or_other(space.labels, label);
  if (known == space.labels.end())
    known =
        space.labels.emplace(label, &details_of<counters::Held>(add_row(counters::Kind::views, label, space.id))).first;
  return *known->second;
}

void change(const Allocation& allocation, std::int64_t count) {
  counters::Held& space = *allocation.space;
  counters::Held& label = *allocation.label;
  label.at_peak = label.at(space.peaks);
  label.peaks = space.peaks;
  for (counters::Held* held : {&label, &space}) {
    held->now.bytes += count * allocation.bytes;
    held->now.count += count;
  }
  if (space.now.bytes <= space.at_peak.bytes) return;
  space.at_peak = space.now;
  ++space.peaks;
}

}  // namespace

void note_allocation(std::string_view space_name, std::string_view label, const void* address, std::uint64_t bytes) {
  Ledger* const all = ledger();
  if (all == nullptr || address == nullptr) return;
  const std::scoped_lock lock(all->mutex);
  Space& space = space_named(*all, space_name);
  const Allocation made{
      .space = space.all, .label = &label_in(space, label), .bytes = static_cast<std::int64_t>(bytes)};
  const auto [known, is_new] = all->alive.try_emplace(address, made);
  // What was there has been freed while the callbacks were paused.
  if (!is_new) change(std::exchange(known->second, made), -1);
  change(made, 1);
}

void note_release(const void* address) {
  Ledger* const all = ledger();
  if (all == nullptr) return;
  const std::scoped_lock lock(all->mutex);
  if (const auto freed = all->alive.extract(address)) change(freed.mapped(), -1);
}

}  // namespace teamtune::tool
