#include "launch/range/resolve.hpp"

#include <fmt/format.h>

#include <cmath>

#include "launch/size_or_auto.hpp"
#include "launch/threads.hpp"

namespace teamtune {

detail::RangeShape resolve_range(const Settings& config, const detail::Span& span, const Backend& backend) {
  detail::RangeShape shape;
  if (backend.is_host()) {
    const std::string schedule = config.text_or("schedule", "");
    if (schedule != "static" && schedule != "dynamic") throw Skip("the schedule must be static or dynamic");
    shape.is_dynamic = schedule == "dynamic";
    shape.chunk_size = size_or_zero(config, "chunk_size");
    return shape;
  }
  if (backend.has_chunks_as_blocks()) {
    shape.chunk_size = size_or_zero(config, "chunk_size");
    if (!span.is_reduction && shape.chunk_size > backend.team_threads_max)
      throw Skip(
          fmt::format("a chunk is a work-group on {}, and so at most {}", backend.name, backend.team_threads_max));
    return shape;
  }
  shape.occupancy = size_or_zero(config, "occupancy");
  if (shape.occupancy > 100) throw Skip("occupancy is a percentage, up to 100");
  const std::string name = config.text_or("launch_bounds", "");
  const auto bounds = name == span.own.bounds.text() ? span.own.bounds : detail::bounds_named(name);
  if (!bounds) throw Skip(fmt::format("the kernel is not compiled for launch_bounds={}", name));
  shape.bounds = *bounds;
  // One lowers the threads in flight and the other raises them, and together they would double the kernels to compile.
  if (shape.occupancy > 0 && shape.bounds != span.own.bounds)
    throw Skip("occupancy goes only with the policy's own launch bounds");
  return shape;
}

bool idles_threads(const detail::RangeShape& shape, const detail::Span& span, const Backend& backend) {
  const auto chunks = [&](int size) {
    return std::ceil(static_cast<double>(span.end - span.begin) / (size > 0 ? size : span.automatic_chunk_size));
  };
  return has_too_few_pieces(chunks(shape.chunk_size), chunks(span.own.chunk_size), backend);
}

std::optional<detail::RangeShape> detail::range_shape_for(const Choice& choice, const Span& span) {
  const auto shape = if_legal(choice, [&] { return resolve_range(choice.config, span, backend()); });
  return shape && is_for_other_threads(choice, backend()) && idles_threads(*shape, span, backend()) ? std::nullopt
                                                                                                    : shape;
}

}  // namespace teamtune
