#pragma once

#include <string>
#include <string_view>
#include <unordered_map>

#include "platform/process/counters.hpp"

namespace teamtune::tool {

struct NameHash : std::hash<std::string_view> {
  using is_transparent = void;
};
template <class Thing>
using ByName = std::unordered_map<std::string, Thing, NameHash, std::equal_to<>>;

/// Once there are too many names, a new one is changed to that for all others.
template <class Thing>
auto find_or_other(ByName<Thing>& all, std::string_view& name) {
  const auto found = all.find(name);
  return found == all.end() && all.size() >= counters::most_names ? all.find(name = counters::other_names) : found;
}

}  // namespace teamtune::tool
