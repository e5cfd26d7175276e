#pragma once

#include <teamtune/detail/range_kind.hpp>

#include "platform/runtime.hpp"

namespace teamtune {

/// The shape that a config gives this policy. Throws Skip when it is not legal.
detail::RangeShape resolve_range(const Settings& config, const detail::Span& span, const Backend& backend);

bool idles_threads(const detail::RangeShape& shape, const detail::Span& span, const Backend& backend);

}  // namespace teamtune
