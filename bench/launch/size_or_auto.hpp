#pragma once

// Reading a policy's settings from a config, which in an application comes from a table that anyone may have edited.

#include <string>
#include <teamtune/errors.hpp>
#include <teamtune/workload.hpp>

namespace teamtune {

/// The axis's size, or zero for "auto". Throws Skip when the config has neither.
inline int size_or_zero(const Settings& config, const std::string& axis) {
  const Value* value = config.find(axis);
  if (value != nullptr && *value == "auto") return 0;
  if (value == nullptr || !value->is_integer() || value->number() < 1 || value->number() > max_int_size)
    throw Skip(axis + " must be auto, or a whole number from 1 to 1Gi");
  return static_cast<int>(value->number());
}

}  // namespace teamtune
