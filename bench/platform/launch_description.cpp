#include "platform/launch_description.hpp"

#include <fmt/format.h>

#include <sstream>

#include "platform/process/counters.hpp"

namespace teamtune {

// A frame has a file only if the one before it has another. The types come last, as they may be very long.
std::string LaunchDescription::text() const {
  std::string all =
      fmt::format("{1}{0}{2}{0}{3}{0}{4}{0}", counters::separator, policy, file, line, stack.frames.size());
  std::string_view last_file;
  for (const Frame& frame : stack.frames) {
    all += fmt::format("{1}{0}{2}{0}", counters::separator, frame.address, frame.file == last_file ? "" : frame.file);
    last_file = frame.file;
  }
  return all + stack.types;
}

LaunchDescription LaunchDescription::from(std::string_view text) {
  std::istringstream parts{std::string(text)};
  const auto next = [&] {
    std::string part;
    std::getline(parts, part, counters::separator);
    return part;
  };
  const auto number = [&] { return std::strtoull(next().c_str(), nullptr, 10); };
  LaunchDescription read{.policy = next(), .file = next(), .line = static_cast<int>(number()), .stack = {}};
  Frame frame;
  for (std::uint64_t frames = number(); frames > 0; --frames) {
    frame.address = number();
    if (std::string path = next(); !path.empty()) frame.file = std::move(path);
    if (parts.eof()) break;
    read.stack.frames.push_back(frame);
  }
  read.stack.types = next();
  return read;
}

}  // namespace teamtune
