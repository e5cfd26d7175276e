#pragma once

// The part of message.hpp that needs neither MPI nor Kokkos to compile.

#include <cstdint>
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

/// A Message without its count and datatype.
struct MessageMemory {
  /// What MPI gets: the values, or their copy on the host.
  void* data = nullptr;
  /// The program's own, or a stand-in for them while a site is tuned or checked.
  Memory values{};
  Element element = Element::opaque;
  bool is_outgoing = false;
  bool is_stand_in = false;
  /// Whether MPI is sure to write all of it and read none. In place, from MPI_PROC_NULL or for a short send, it is not.
  bool is_overwritten = false;
  /// Null when the program keeps the values alive.
  std::shared_ptr<void> owner{};
  /// Owns the copy on the host. Null when MPI uses the values themselves.
  std::shared_ptr<void> staged{};
};

/// Moves a message to a stand-in if one is asked for. With `is_staged`, MPI gets a copy on the host.
void place_message(MessageMemory& message, bool is_staged);

/// For a staged message: the copies that it needs before MPI has it, and after.
void stage_to_host(const MessageMemory& message);
void stage_to_device(const MessageMemory& message);

/// By TEAMTUNE_MPI_BUFFERS, or else by what the library says of the back end with this name.
bool takes_device_memory(bool (*library_is_gpu_aware)(std::string_view));

}  // namespace teamtune::detail
