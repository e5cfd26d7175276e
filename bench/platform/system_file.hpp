#pragma once

#include <cstdlib>
#include <filesystem>
#include <fstream>
#include <string>

#include "support/text.hpp"

namespace teamtune {

/// What follows `prefix` on the first line that starts with it; empty when there is no such line or file.
inline std::string line_after(const std::filesystem::path& file, std::string_view prefix = "") {
  std::ifstream in(file);
  for (std::string line; std::getline(in, line);) {
    if (line.starts_with(prefix)) return std::string(trim(std::string_view(line).substr(prefix.size())));
  }
  return {};
}

/// The number that follows it; zero when there is none, as for a limit of "max".
inline double number_at(const std::filesystem::path& file, std::string_view prefix = "") {
  return std::strtod(line_after(file, prefix).c_str(), nullptr);
}

}  // namespace teamtune
