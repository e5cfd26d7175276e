#include <algorithm>
#include <limits>
#include <teamtune/team_shape.hpp>

namespace teamtune {

TeamShape shape_of(const Settings& config) {
  const auto size = [&](const char* axis) {
    return static_cast<int>(
        std::clamp<double>(config.number_or(axis, TeamShape::automatic), 0, std::numeric_limits<int>::max()));
  };
  TeamShape shape{.team_size = size("team_size"), .vector_length = size("vector_length")};
  const std::string scratch = config.text_or("scratch", "none");
  if (scratch == "level0") shape.scratch_level = 0;
  if (scratch == "level1") shape.scratch_level = 1;
  return shape;
}

}  // namespace teamtune
