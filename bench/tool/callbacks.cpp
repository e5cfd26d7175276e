// The functions that Kokkos looks for in a tool. Their signatures are the same from Kokkos 3.4 on.

#include <link.h>
#include <sys/auxv.h>
#include <unistd.h>

#include <algorithm>
#include <atomic>
#include <bit>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "device.hpp"
#include "fences.hpp"
#include "launches.hpp"
#include "memory.hpp"
#include "platform/process/counters.hpp"
#include "regions.hpp"
#include "spans.hpp"
#include "watch.hpp"

namespace teamtune::tool {
namespace {

struct KokkosSettings {
  bool fences_around_kernels;
};

struct KokkosActions {
  void (*fence)(std::uint32_t);
  std::array<void (*)(), 31> reserved;
};

struct KokkosSpace {
  std::array<char, 64> name;

  std::string_view text() const { return {name.begin(), std::find(name.begin(), name.end() - 1, '\0')}; }
};

// The two callbacks for one kind of event.
struct Events {
  constexpr explicit Events(const char* name) : begin(name), end(name) {}

  Watched begin;
  Watched end;
};

constinit Events loops("parallel_for kernels");
constinit Events reductions("parallel_reduce kernels");
constinit Events scans("parallel_scan kernels");
constinit Events regions("regions");
constinit Events profile_sections("sections");
constinit Events copies("copies");
constinit Events fences("fences");
constinit Events allocations("allocations");

// The process that Kokkos was started in; zero while nothing is to be counted.
pid_t counting_process = 0;

// Such a program can load a library, but that cannot use threads or their variables.
bool is_program_static() {
  const std::span segments(std::bit_cast<const ElfW(Phdr)*>(::getauxval(AT_PHDR)), ::getauxval(AT_PHNUM));
  return std::ranges::none_of(segments, [](const auto& segment) { return segment.p_type == PT_INTERP; });
}

bool counts(Watched& callback) {
  callback.note_call();
  return counting_process != 0;
}

// Also for a program that exits without finalizing Kokkos. A forked child shares its parent's rows.
[[gnu::destructor]] void finish() {
  if (counting_process != ::getpid()) return;
  stop_watching();
  close_all();
}

// Once for the host, and once more if a device is used, which is then what the profile names.
void describe(std::string_view back_end) {
  static std::atomic<int> described = 0;
  const int importance = !runs_on_host(back_end) ? 3 : (back_end == "Serial" ? 1 : 2);
  if (described >= importance) return;
  described = importance;
  add_fact(counters::backend_fact, back_end);
  add_fact(counters::threads_fact, std::to_string(back_end == "Serial" ? 1 : host_threads()));
  if (!runs_on_host(back_end)) add_fact(counters::gpu_fact, gpu_name(back_end));
}

void on_begin(Events& events, counters::Kind kind, const char* name, std::uint32_t device,
              const std::uint64_t* launch_id) {
  if (!counts(events.begin)) return;
  const std::string_view back_end = back_end_of(device);
  describe(back_end);
  begin_kernel(kind, name, launch_id, back_end);
}

void on_end(Events& events) {
  if (counts(events.end)) end_kernel();
}

}  // namespace

extern "C" {

void kokkosp_init_library(int, std::uint64_t, std::uint32_t, void*) {
  if (!is_counting()) return;
  if (is_program_static()) return add_fact(counters::static_fact, "yes");
  counting_process = ::getpid();
  add_fact(counters::kokkos_fact, counters::unknown_version);
}

void kokkosp_finalize_library() { finish(); }

void kokkosp_request_tool_settings(std::uint32_t, KokkosSettings* settings) { settings->fences_around_kernels = false; }

void kokkosp_declare_metadata(const char* key, const char* value) {
  if (counting_process == 0) return;
  if (std::string_view(key) == "Kokkos Version") add_fact(counters::kokkos_fact, value);
  if (std::string_view(key).starts_with(counters::compiler_facts)) add_fact(key, value);
}

void kokkosp_begin_parallel_for(const char* name, std::uint32_t device, std::uint64_t* launch_id) {
  on_begin(loops, counters::Kind::kernel, name, device, launch_id);
}

void kokkosp_begin_parallel_reduce(const char* name, std::uint32_t device, std::uint64_t* launch_id) {
  on_begin(reductions, counters::Kind::reduction, name, device, launch_id);
}

void kokkosp_begin_parallel_scan(const char* name, std::uint32_t device, std::uint64_t* launch_id) {
  on_begin(scans, counters::Kind::scan, name, device, launch_id);
}

void kokkosp_end_parallel_for(std::uint64_t) { on_end(loops); }
void kokkosp_end_parallel_reduce(std::uint64_t) { on_end(reductions); }
void kokkosp_end_parallel_scan(std::uint64_t) { on_end(scans); }

void kokkosp_begin_fence(const char* name, std::uint32_t device, std::uint64_t*) {
  if (counts(fences.begin)) open_fence(name, device);
}

void kokkosp_end_fence(std::uint64_t) {
  if (counts(fences.end)) close_fence();
}

void kokkosp_allocate_data(KokkosSpace space, const char* label, const void* address, std::uint64_t bytes) {
  if (counts(allocations.begin) && is_profiling()) note_allocation(space.text(), label, address, bytes);
}

void kokkosp_deallocate_data(KokkosSpace, const char*, const void* address, std::uint64_t) {
  if (counts(allocations.end) && is_profiling()) note_release(address);
}

const counters::NextLaunch* teamtune_announce_launch_1(const counters::NextLaunch* launch) {
  return counting_process != 0 ? announce_launch(launch) : nullptr;
}

void kokkosp_push_profile_region(const char* name) {
  if (counts(regions.begin)) push_region(name);
}

void kokkosp_pop_profile_region() {
  if (counts(regions.end)) pop_region();
}

void kokkosp_create_profile_section(const char* name, std::uint32_t* number) {
  *number = counting_process != 0 ? create_section(name) : 0;
}

void kokkosp_start_profile_section(std::uint32_t number) {
  if (counts(profile_sections.begin)) run_section(number, true);
}

void kokkosp_stop_profile_section(std::uint32_t number) {
  if (counts(profile_sections.end)) run_section(number, false);
}

void kokkosp_destroy_profile_section(std::uint32_t number) {
  if (counting_process != 0) destroy_section(number);
}

void kokkosp_begin_deep_copy(KokkosSpace to, const char* to_label, const void*, KokkosSpace from,
                             const char* from_label, const void*, std::uint64_t bytes) {
  if (!counts(copies.begin)) return;
  thread_local auto& name = *new std::string;
  name.clear();
  for (const std::string_view part : {from.text(), to.text(), std::string_view(from_label)})
    name.append(part) += counters::separator;
  begin_copy(name += to_label, bytes, from.text() != "Host" || to.text() != "Host");
}

void kokkosp_end_deep_copy() {
  if (counts(copies.end)) end_copy();
}

void kokkosp_provide_tool_programming_interface(std::uint32_t, KokkosActions actions) {
  if (counting_process == 0) return;
  kokkos_fence = actions.fence;
  const auto callback = [](Watched& watched, auto* function) {
    return Callback{.watched = &watched, .address = reinterpret_cast<std::uintptr_t>(function)};
  };
  std::vector callbacks{callback(loops.begin, kokkosp_begin_parallel_for),
                        callback(loops.end, kokkosp_end_parallel_for),
                        callback(reductions.begin, kokkosp_begin_parallel_reduce),
                        callback(reductions.end, kokkosp_end_parallel_reduce),
                        callback(scans.begin, kokkosp_begin_parallel_scan),
                        callback(scans.end, kokkosp_end_parallel_scan),
                        callback(regions.begin, kokkosp_push_profile_region),
                        callback(regions.end, kokkosp_pop_profile_region),
                        callback(profile_sections.begin, kokkosp_start_profile_section),
                        callback(profile_sections.end, kokkosp_stop_profile_section),
                        callback(copies.begin, kokkosp_begin_deep_copy),
                        callback(copies.end, kokkosp_end_deep_copy)};
  if (is_profiling()) {
    callbacks.insert(
        callbacks.end(),
        {callback(fences.begin, kokkosp_begin_fence), callback(fences.end, kokkosp_end_fence),
         callback(allocations.begin, kokkosp_allocate_data), callback(allocations.end, kokkosp_deallocate_data)});
  }
  start_watching(reinterpret_cast<const void*>(actions.fence), callbacks);
}

}  // extern "C"

}  // namespace teamtune::tool
