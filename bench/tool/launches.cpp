#include "launches.hpp"

#include <dlfcn.h>

#include <utility>

#include "gpu_use.hpp"

namespace teamtune::tool {
namespace {

thread_local const counters::NextLaunch* next_launch = nullptr;

void take_gpu_launch(counters::GpuUse* use) {
  static auto* const take =
      is_profiling() ? reinterpret_cast<TakeGpuLaunch*>(::dlsym(RTLD_DEFAULT, take_gpu_launch_symbol)) : nullptr;
  if (take != nullptr) take(use);
}

// Null when the kernel has too many already.
counters::Row* row_of_way(Timed& kernel, const Announced& announced, const counters::GpuUse& use) {
  const std::pair way(announced ? announced->description_id : 0, use);
  if (const auto known = kernel.ways.find(way); known != kernel.ways.end()) return known->second;
  if (kernel.ways.size() >= counters::most_ways || name_of(*kernel.row) == counters::other_names) return nullptr;
  counters::Row& row = add_row(counters::Kind::way, announced ? announced->description : "", kernel.row->first,
                               counters::name_id(name_of(*kernel.row)));
  details_of<counters::Way>(row).gpu = use;
  return kernel.ways[way] = &row;
}

}  // namespace

const counters::NextLaunch* announce_launch(const counters::NextLaunch* launch) {
  return std::exchange(next_launch, launch);
}

// A `configured` functor may make a View, whose kernel then comes first.
Announced take_announced(std::string_view name) {
  if (next_launch == nullptr) return std::nullopt;
  const bool is_it = *next_launch->label != '\0' ? name == next_launch->label : !name.starts_with("Kokkos::View");
  return is_it ? Announced(*announce_launch(nullptr)) : std::nullopt;
}

void forget_gpu_launch() { take_gpu_launch(nullptr); }

counters::GpuUse take_gpu_use() {
  counters::GpuUse use{};
  take_gpu_launch(&use);
  return use;
}

void count_launch(Timed& kernel, const Announced& announced, const counters::GpuUse& use) {
  if (!announced && use.block_threads == 0) return;
  counters::Row* const row = row_of_way(kernel, announced, use);
  if (row == nullptr) return;
  if (announced)
    details_of<counters::Way>(*row).sizes.add(
        {.rank = announced->rank, .least = announced->sizes, .most = announced->sizes});
  ++row->count;
}

}  // namespace teamtune::tool
