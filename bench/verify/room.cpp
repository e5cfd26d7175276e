#include "verify/room.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <list>

#include "platform/host.hpp"
#include "platform/runtime.hpp"
#include "support/text.hpp"

namespace teamtune {
namespace {

// Some memory is left for scratch, and for the other ranks.
constexpr double usable_share = 0.8;
// Asking for the free memory takes longer than checking a small launch.
constexpr std::size_t trifle = 1U << 20U;

// Fresh memory on the host takes many times longer to get than to fill, so what one launch had is kept for the next.
// A GPU's is given back at once, since the application may need it.
class HostBuffers {
 public:
  RawBuffer take(std::size_t bytes, bool is_pinned) {
    const auto is_free = [](const Kept& kept) { return kept.buffer.owner.use_count() == 1; };
    const auto found = std::ranges::find_if(kept_, [&](const Kept& kept) {
      const std::size_t size = kept.buffer.memory.bytes;
      return is_free(kept) && kept.is_pinned == is_pinned && size >= bytes && size <= bytes + (bytes / 4);
    });
    if (found != kept_.end()) return found->buffer;
    // None of those that are free will do, and they may be what leaves no room.
    double free_bytes = 0;
    for (const Kept& kept : kept_) free_bytes += is_free(kept) ? static_cast<double>(kept.buffer.memory.bytes) : 0;
    if (free_bytes + static_cast<double>(bytes) > available_host_bytes() / 8) kept_.remove_if(is_free);
    if (const double free = available_host_bytes(); static_cast<double>(bytes) > usable_share * free) {
      throw NoRoom(fmt::format("saving what it writes {}takes {} more of host memory, and {} is available",
                               is_pinned ? "does not fit on the GPU; it " : "",
                               format_bytes(static_cast<double>(bytes)), format_bytes(free)));
    }
    return kept_.emplace_back(Kept{is_pinned ? allocate_pinned(bytes) : allocate_buffer(bytes, false), is_pinned})
        .buffer;
  }

 private:
  struct Kept {
    RawBuffer buffer;
    bool is_pinned;
  };
  std::list<Kept> kept_;
};

RawBuffer host_buffer(std::size_t bytes, bool is_pinned) {
  static auto* const buffers = new HostBuffers;
  return buffers->take(bytes, is_pinned);
}

}  // namespace

bool Room::fits_beside(const Memory& output) {
  if (!output.on_device || output.bytes < trifle) return true;
  if (!device_bytes_) device_bytes_ = usable_share * static_cast<double>(kokkos().gpu_memory().free_bytes);
  return static_cast<double>(output.bytes) < *device_bytes_;
}

SavedCopy Room::take(const Memory& output) {
  try {
    const bool is_beside = fits_beside(output);
    is_tight_ = is_tight_ || !is_beside;
    if (is_beside && output.on_device && device_bytes_) *device_bytes_ -= static_cast<double>(output.bytes);
    const bool is_fresh = output.bytes < trifle || (output.on_device && is_beside);
    SavedCopy copy{is_fresh ? allocate_buffer(output.bytes, output.on_device) : host_buffer(output.bytes, !is_beside),
                   is_beside};
    copy.memory = {.data = copy.memory.data, .bytes = output.bytes, .on_device = output.on_device};
    return copy;
  } catch (const NoRoom&) {
    throw;
  } catch (const std::exception& error) {
    throw NoRoom(fmt::format("what it writes cannot be saved: {}", trim(error.what())));
  }
}

}  // namespace teamtune
