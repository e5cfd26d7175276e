#pragma once

#include <teamtune/lookup.hpp>

#include "platform/host.hpp"

namespace teamtune {

/// Reads the table that TEAMTUNE_TABLE names, as strictly as TEAMTUNE_STRICT says.
inline Table named_table(const Device& device) {
  const std::string path = environment("TEAMTUNE_TABLE");
  if (path.empty()) return {};
  return {path, device, environment("TEAMTUNE_STRICT") == "1" ? OnError::raise : OnError::warn};
}

}  // namespace teamtune
