#include <teamtune/detail/message_memory.hpp>

#include "platform/host.hpp"
#include "platform/raw_memory.hpp"
#include "platform/runtime.hpp"

namespace teamtune::detail {

void place_message(MessageMemory& message, Element element, bool on_device, bool is_staged) {
  Memory memory{.data = message.data, .bytes = message.bytes, .on_device = on_device};
  if (describing == Describing::stand_ins) {
    const RawBuffer buffer = allocate_buffer(memory.bytes, on_device);
    memory = buffer.memory;
    message.data = memory.data;
    message.stand_in = std::make_shared<StandIn>(StandIn{.memory = memory, .element = element, .owner = buffer.owner});
  }
  message.rewrite = [memory] { rewrite_lines(memory); };
  if (!is_staged || memory.bytes == 0) return;
  const RawBuffer staged = allocate_pinned(memory.bytes);
  message.data = staged.memory.data;
  message.stage = [staged, memory, is_outgoing = message.is_outgoing] {
    is_outgoing ? copy_memory(staged.memory, memory) : copy_memory(memory, staged.memory);
  };
}

bool takes_device_memory(bool (*library_is_gpu_aware)(std::string_view)) {
  const std::string choice = environment("TEAMTUNE_MPI_BUFFERS");
  if (!choice.empty()) return choice == "direct";
  return backend().is_host() || library_is_gpu_aware(backend().name);
}

}  // namespace teamtune::detail
