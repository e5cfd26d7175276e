#pragma once

// MemoryCalls, compiled by the program against its own Kokkos.

#include <algorithm>
#include <teamtune/detail/direct.hpp>
#include <teamtune/detail/kokkos_backend.hpp>
#include <teamtune/detail/memory_pass.hpp>
#include <typeinfo>
#include <vector>

namespace teamtune::detail {

/// A template, so that only a source file that connects it compiles it.
template <class Space = ExecutionSpace>
class KokkosMemory final : public MemoryCalls {
  using DeviceSpace = typename Space::memory_space;
  using HostSpace = std::conditional_t<on_gpu, Kokkos::HostSpace, DeviceSpace>;
  static constexpr std::size_t slot_count = MemoryPass::slot_count;

  // On a CPU the two are one space, and `use` is compiled once.
  template <class Use>
  static auto in_space_of(const Memory& memory, const Use& use) {
    // NOLINTNEXTLINE(bugprone-branch-clone,misc-redundant-expression)
    return memory.on_device ? use(DeviceSpace()) : use(HostSpace());
  }

  // Kokkos::deep_copy does the same for such memory, and takes seconds to compile.
  template <class To, class From>
  static void copy_between(const Memory& to, const Memory& from) {
    using Copier = typename std::conditional_t<std::is_same_v<To, HostSpace>, From, To>::execution_space;
    Kokkos::fence();
    const Kokkos::Impl::DeepCopy<To, From, Copier> copying(Copier(), to.data, from.data, to.bytes);
    static_cast<void>(copying);
    Kokkos::fence();
  }

  // Allocating it anew would take a GPU longer than most passes.
  std::int64_t* device_slots(std::size_t bytes) const {
    if (slots_.bytes < bytes) {
      if (slots_.data == nullptr) Kokkos::push_finalize_hook([this] { release(slots_); });
      if (slots_.data != nullptr) release(slots_);
      slots_ = {allocate(2 * bytes, true), 2 * bytes, true};
    }
    return static_cast<std::int64_t*>(slots_.data);
  }

 public:
  static const MemoryCalls& get() {
    static const auto* const calls = new KokkosMemory;
    return *calls;
  }

  void* allocate(std::size_t bytes, bool on_device) const override {
    return on_device ? Kokkos::kokkos_malloc<DeviceSpace>("teamtune::saved", bytes)
                     : Kokkos::kokkos_malloc<PinnedSpace>("teamtune::staged", bytes);
  }

  void release(const Memory& memory) const override {
    // NOLINTNEXTLINE(bugprone-branch-clone,misc-redundant-expression): on a CPU the two are one space
    memory.on_device ? Kokkos::kokkos_free<DeviceSpace>(memory.data) : Kokkos::kokkos_free<PinnedSpace>(memory.data);
  }

  void copy(const Memory& to, const Memory& from) const override {
    in_space_of(to, [&](auto to_space) {
      using To = decltype(to_space);
      in_space_of(from, [&](auto from_space) { copy_between<To, decltype(from_space)>(to, from); });
    });
  }

  void run(Pass pass, const Compared* compared, std::int64_t* results, std::size_t count) const override {
    std::vector<std::int64_t> slots(count * slot_count, MemoryPass::nothing(pass));
    const Memory on_host{slots.data(), slots.size() * sizeof(std::int64_t)};
    const bool has_device =
        std::any_of(compared, compared + count, [](const Compared& each) { return each.actual.on_device; });
    std::int64_t* const joined = has_device ? device_slots(on_host.bytes) : slots.data();
    if (has_device) copy({joined, on_host.bytes, true}, on_host);
    const Space space;
    for (std::size_t i = 0; i < count; ++i) {
      const Memory& memory = compared[i].actual;
      const std::size_t offset = reinterpret_cast<std::uintptr_t>(memory.data) % 8;
      const auto elements = static_cast<std::int64_t>(
          pass == Pass::checksum ? pieces(offset + memory.bytes, 8) : memory.bytes / size_of(compared[i].element));
      const std::int64_t threads = std::clamp<std::int64_t>(elements / (on_gpu ? 8 : 4096), 1, space.concurrency());
      const MemoryPass kernel{compared[i], pass, elements, threads, joined + (i * slot_count)};
      if (on_gpu ? !memory.on_device : threads == 1) {
        results[i] = kernel.result_of(0, elements, 1);
      } else {
        results[i] = MemoryPass::nothing(pass);
        using Range = Kokkos::RangePolicy<Space, Kokkos::IndexType<std::int64_t>>;
        Kokkos::parallel_for("teamtune::check", direct(Range(space, 0, threads)), kernel);
      }
    }
    has_device ? copy(on_host, {joined, on_host.bytes, true}) : Kokkos::fence();
    for (std::size_t i = 0; i < slots.size(); ++i) {
      std::int64_t& result = results[i / slot_count];
      result =
          MemoryPass::finds_largest(pass)
              ? std::max(result, slots[i])
              : static_cast<std::int64_t>(static_cast<std::uint64_t>(result) + static_cast<std::uint64_t>(slots[i]));
    }
  }

  ViewRecord read_record(const void* record) const override {
    const auto& kept = *static_cast<const Kokkos::Impl::SharedAllocationRecord<void, void>*>(record);
    return {typeid(kept).name(), kept.size()};
  }

 private:
  mutable Memory slots_;
};

}  // namespace teamtune::detail
