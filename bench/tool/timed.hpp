#pragma once

// What kernels, copies, fences and regions share: a row for each name, and timing only some launches on a GPU.

#include <atomic>
#include <map>
#include <mutex>
#include <utility>
#include <vector>

#include "launch_place.hpp"
#include "rows.hpp"

namespace teamtune::tool {

/// Guards every Timed, and its row.
inline std::mutex timed_mutex;
inline std::atomic<bool> has_device_work = false;

struct Timed {
  /// Null for a name that stands for several kernels, which `places` tells apart.
  counters::Row* row = nullptr;
  std::int64_t launches_to_skip = 0;
  /// How often in a row the device's clock could not time it.
  int device_misses = 0;
  LaunchPlaces places{};
  std::vector<Timed*> by_place{};
  /// Of a kernel: the rows of its ways, by the id of their description and their use of a GPU.
  std::map<std::pair<std::uint64_t, counters::GpuUse>, counters::Row*> ways{};
  /// Of a fence: how often each back end has told of it.
  std::map<std::string_view, std::int64_t> by_back_end{};

  /// Of a region or section: how many entries are open, and how the first of them is timed.
  std::int64_t open_entries = 0;
  double start = 0;
  bool is_timed = false;
  bool is_fenced = false;

  /// Counts a launch, and says whether to time it. `needs_fences` says that this is not free.
  bool begin(bool needs_fences) {
    ++row->count;
    return !needs_fences || launches_to_skip-- <= 0;
  }
  /// `held_seconds` is how much longer the launch took for being timed on the device.
  void add_time(double seconds, bool was_fenced, double held_seconds = 0);
};

/// It lives as long as the process. `launch_id` is where Kokkos keeps a kernel's number.
Timed& find_timed(counters::Kind kind, std::string_view name, const void* launch_id = nullptr);
const std::vector<Timed*>& all_timed();

}  // namespace teamtune::tool
