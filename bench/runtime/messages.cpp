#include <teamtune/detail/message_memory.hpp>

#include "platform/host.hpp"
#include "platform/raw_memory.hpp"
#include "platform/runtime.hpp"

namespace teamtune::detail {

PlacedMessage place_message(Memory memory, Element element, bool is_outgoing, bool is_staged) {
  std::shared_ptr<const StandIn> stand_in;
  if (describing == Describing::stand_ins) {
    const RawBuffer buffer = allocate_buffer(memory.bytes, memory.on_device);
    memory = buffer.memory;
    stand_in = std::make_shared<StandIn>(StandIn{.memory = memory, .element = element, .owner = buffer.owner});
  }
  PlacedMessage placed{
      .data = memory.data, .stage = {}, .rewrite = [memory] { rewrite_lines(memory); }, .stand_in = stand_in};
  if (!is_staged || memory.bytes == 0) return placed;
  const RawBuffer staged = allocate_pinned(memory.bytes);
  placed.data = staged.memory.data;
  placed.stage = [=] { is_outgoing ? copy_memory(staged.memory, memory) : copy_memory(memory, staged.memory); };
  return placed;
}

bool takes_device_memory(bool (*library_is_gpu_aware)(std::string_view)) {
  const std::string choice = environment("TEAMTUNE_MPI_BUFFERS");
  if (!choice.empty()) return choice == "direct";
  return backend().is_host() || library_is_gpu_aware(backend().name);
}

}  // namespace teamtune::detail
