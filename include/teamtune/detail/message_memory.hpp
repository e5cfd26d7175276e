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

struct PlacedMessage {
  /// What MPI gets.
  void* data;
  std::function<void()> stage;
  std::function<void()> rewrite;
  std::shared_ptr<const StandIn> stand_in;
};

/// With `is_staged`, MPI gets a copy on the host.
PlacedMessage place_message(Memory memory, Element element, bool is_outgoing, bool is_staged);

/// By TEAMTUNE_MPI_BUFFERS, or else by what the library says of the back end with this name.
bool takes_device_memory(bool (*library_is_gpu_aware)(std::string_view));

}  // namespace teamtune::detail
