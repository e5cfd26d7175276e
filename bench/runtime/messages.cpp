#include <cstring>
#include <teamtune/detail/message_memory.hpp>

#include "platform/host.hpp"
#include "platform/raw_memory.hpp"
#include "platform/runtime.hpp"

namespace teamtune::detail {

namespace {

// What MPI leaves alone may be written meanwhile, by the program or by another message. So only the bytes that MPI has
// changed go back, and that takes three copies on the host, which lie in a row.
bool is_merged(const MessageMemory& message) { return !message.is_outgoing && !message.is_overwritten; }

enum class Copy : std::uint8_t { for_mpi, at_start, merged };

Memory host_copy(const MessageMemory& message, Copy copy) {
  const std::size_t bytes = message.values.bytes;
  return {.data = static_cast<char*>(message.data) + (static_cast<std::size_t>(copy) * bytes), .bytes = bytes};
}

}  // namespace

void place_message(MessageMemory& message, bool is_staged) {
  if (describing == Describing::stand_ins) {
    const RawBuffer stand_in = allocate_buffer(message.values.bytes, message.values.on_device);
    message.values = stand_in.memory;
    message.owner = stand_in.owner;
    message.is_stand_in = true;
  }
  if (is_staged && message.values.bytes > 0)
    message.staged = allocate_pinned((is_merged(message) ? 3 : 1) * message.values.bytes).owner;
  message.data = message.staged ? message.staged.get() : message.values.data;
}

void stage_to_host(const MessageMemory& message) {
  if (!message.is_overwritten) copy_memory(host_copy(message, Copy::for_mpi), message.values);
  if (is_merged(message)) std::memcpy(host_copy(message, Copy::at_start).data, message.data, message.values.bytes);
}

void stage_to_device(const MessageMemory& message) {
  if (message.is_overwritten) copy_memory(message.values, host_copy(message, Copy::for_mpi));
  if (!is_merged(message)) return;
  const Memory merged = host_copy(message, Copy::merged);
  const auto* received = static_cast<const char*>(message.data);
  const auto* at_start = static_cast<const char*>(host_copy(message, Copy::at_start).data);
  if (std::memcmp(received, at_start, merged.bytes) == 0) return;
  copy_memory(merged, message.values);
  auto* const bytes = static_cast<char*>(merged.data);
  for (std::size_t i = 0, count = merged.bytes; i < count; ++i) {
    const int changed = received[i] == at_start[i] ? 0 : -1;
    bytes[i] = static_cast<char>((received[i] & changed) | (bytes[i] & ~changed));
  }
  copy_memory(message.values, merged);
}

bool takes_device_memory(bool (*library_is_gpu_aware)(std::string_view)) {
  const std::string choice = environment("TEAMTUNE_MPI_BUFFERS");
  if (!choice.empty()) return choice == "direct";
  return backend().is_host() || library_is_gpu_aware(backend().name);
}

}  // namespace teamtune::detail
