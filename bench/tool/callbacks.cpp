// The functions that Kokkos looks for in a tool. Their signatures are the same from Kokkos 3.4 on.

#include <atomic>
#include <string_view>

#include "device.hpp"
#include "platform/tally.hpp"
#include "spans.hpp"

namespace teamtune::tool {
namespace {

struct KokkosSettings {
  bool fences_around_kernels;
};

struct KokkosActions {
  void (*fence)(std::uint32_t);
  std::array<void (*)(), 31> reserved;
};

// Once for the host, and once more if a device is used, which is then what the profile names.
void describe(std::string_view back_end) {
  static std::atomic<int> described = 0;
  const int importance = !runs_on_host(back_end) ? 3 : (back_end == "Serial" ? 1 : 2);
  if (described >= importance) return;
  described = importance;
  add_fact(tally::backend_fact, back_end);
  add_fact(tally::threads_fact, std::to_string(back_end == "Serial" ? 1 : host_threads()));
  if (!runs_on_host(back_end)) add_fact(tally::gpu_fact, gpu_name(back_end));
}

void on_begin(tally::Kind kind, const char* name, std::uint32_t device) {
  if (!is_counting()) return;
  const std::string_view back_end = back_end_of(device);
  describe(back_end);
  begin_kernel(kind, name, !runs_on_host(back_end) || back_end == "HPX");
}

void on_end() {
  if (is_counting()) end_kernel();
}

}  // namespace

extern "C" {

void kokkosp_init_library(int, std::uint64_t, std::uint32_t, void*) { add_fact(tally::kokkos_fact, "unknown"); }

void kokkosp_request_tool_settings(std::uint32_t, KokkosSettings* settings) { settings->fences_around_kernels = false; }

void kokkosp_provide_tool_programming_interface(std::uint32_t, KokkosActions actions) { set_fence(actions.fence); }

void kokkosp_declare_metadata(const char* key, const char* value) {
  if (std::string_view(key) == "Kokkos Version") add_fact(tally::kokkos_fact, value);
}

void kokkosp_begin_parallel_for(const char* name, std::uint32_t device, std::uint64_t*) {
  on_begin(tally::Kind::kernel, name, device);
}

void kokkosp_begin_parallel_reduce(const char* name, std::uint32_t device, std::uint64_t*) {
  on_begin(tally::Kind::reduction, name, device);
}

void kokkosp_begin_parallel_scan(const char* name, std::uint32_t device, std::uint64_t*) {
  on_begin(tally::Kind::scan, name, device);
}

void kokkosp_end_parallel_for(std::uint64_t) { on_end(); }
void kokkosp_end_parallel_reduce(std::uint64_t) { on_end(); }
void kokkosp_end_parallel_scan(std::uint64_t) { on_end(); }

void kokkosp_push_profile_region(const char* name) {
  if (is_counting()) begin_region(name);
}

void kokkosp_pop_profile_region() {
  if (is_counting()) end_region();
}

}  // extern "C"

}  // namespace teamtune::tool
