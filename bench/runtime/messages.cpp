#include <teamtune/detail/message_memory.hpp>

#include "platform/host.hpp"
#include "platform/raw_memory.hpp"
#include "platform/runtime.hpp"

namespace teamtune::detail {

void place_message(MessageMemory& message, bool is_staged) {
  if (describing == Describing::stand_ins) {
    const RawBuffer stand_in = allocate_buffer(message.values.bytes, message.values.on_device);
    message.values = stand_in.memory;
    message.owner = stand_in.owner;
    message.is_stand_in = true;
  }
  if (is_staged && message.values.bytes > 0) message.staged = allocate_pinned(message.values.bytes).owner;
  message.data = message.staged ? message.staged.get() : message.values.data;
}

void stage_to_host(const MessageMemory& message) {
  if (!message.is_overwritten) copy_memory({.data = message.data, .bytes = message.values.bytes}, message.values);
}

void stage_to_device(const MessageMemory& message) {
  if (!message.is_outgoing) copy_memory(message.values, {.data = message.data, .bytes = message.values.bytes});
}

bool takes_device_memory(bool (*library_is_gpu_aware)(std::string_view)) {
  const std::string choice = environment("TEAMTUNE_MPI_BUFFERS");
  if (!choice.empty()) return choice == "direct";
  return backend().is_host() || library_is_gpu_aware(backend().name);
}

}  // namespace teamtune::detail
