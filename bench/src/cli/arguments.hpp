#pragma once

#include <CLI/CLI.hpp>
#include <algorithm>
#include <string>
#include <vector>

namespace teamtune {

/// What follows a command's name.
using Arguments = std::vector<std::string>;

inline void parse(CLI::App& app, Arguments arguments) {
  std::ranges::reverse(arguments);
  app.parse(arguments);
}

}  // namespace teamtune
