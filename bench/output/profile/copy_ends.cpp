#include "output/profile/copy_ends.hpp"

#include <fmt/format.h>

#include <sstream>

#include "platform/process/counters.hpp"
#include "support/escape.hpp"

namespace teamtune {

CopyEnds::CopyEnds(const std::string& name) {
  std::istringstream parts(name);
  for (std::string* part : {&from_space, &to_space, &from_label, &to_label}) {
    std::getline(parts, *part, counters::separator);
    *part = printable(*part);
  }
}

std::string CopyEnds::text() const {
  const auto shown = [](const std::string& label) { return label.empty() ? "(no label)" : label; };
  if (to_space.empty()) return from_space;
  if (is_fill()) return fmt::format("{}: fill {}", to_space, shown(to_label));
  return fmt::format("{} to {}: {} to {}", from_space, to_space, shown(from_label), shown(to_label));
}

}  // namespace teamtune
