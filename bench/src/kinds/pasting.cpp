#include "kinds/pasting.hpp"

#include <fmt/format.h>

#include <teamtune/escape.hpp>
#include <utility>

namespace teamtune {

std::string cpp_value(const Value& value) { return value.is_number() ? value.text() : cpp_string(value.text()); }

std::string comment_on_rest(Settings config, const std::vector<Axis>& set_already) {
  for (const Axis& axis : set_already) config.erase(axis.name);
  std::string text;
  // Words are quoted, so that none can end the comment's line with a backslash.
  for (const char* separator = "  // "; const auto& [name, value] : config)
    text += fmt::format("{}{}={}", std::exchange(separator, " "), printable(name), cpp_value(value));
  return text;
}

}  // namespace teamtune
