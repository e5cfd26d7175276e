#pragma once

// The part of message.hpp that needs neither MPI nor Kokkos to compile.

#include <cstdint>
#include <functional>
#include <memory>
#include <string_view>
#include <teamtune/detail/memory.hpp>
#include <utility>

namespace teamtune::detail {

/// What the description of an exchange is being asked for.
enum class Describing : std::uint8_t {
  whole,
  /// Only enough to tell whether it has changed. A site asks at every step, so the operations leave out their calls.
  signature,
  /// Whole, on new memory of the same sizes, so that tuning touches nothing of the application's.
  stand_ins,
};

inline thread_local Describing describing = Describing::whole;

template <class Describe>
auto describe_as(Describing purpose, const Describe& describe) {
  struct Restore {
    Describing earlier;
    ~Restore() { describing = earlier; }
  };
  const Restore restore{std::exchange(describing, purpose)};
  return describe();
}

/// Memory in the place of an application's message.
struct StandIn {
  Memory memory;
  Element element;
  std::shared_ptr<void> owner;
};

/// A Message without its count and datatype.
struct MessageMemory {
  /// What MPI gets.
  void* data = nullptr;
  std::size_t bytes = 0;
  bool is_outgoing = false;
  /// Copies between the device and `data`, in the message's direction. Empty when MPI uses the View itself.
  std::function<void()> stage{};
  /// Writes the buffer again without changing it, so that it is in the sender's cache alone, as new data would be.
  std::function<void()> rewrite{};
  /// Null unless a site is being tuned.
  std::shared_ptr<const StandIn> stand_in{};
};

/// Moves an application's message to a stand-in if one is asked for. With `is_staged`, MPI gets a copy on the host.
void place_message(MessageMemory& message, Element element, bool on_device, bool is_staged);

/// By TEAMTUNE_MPI_BUFFERS, or else by what the library says of the back end with this name.
bool takes_device_memory(bool (*library_is_gpu_aware)(std::string_view));

}  // namespace teamtune::detail
