#pragma once

#include <cstddef>
#include <string>
#include <string_view>
#include <teamtune/settings.hpp>
#include <vector>

namespace teamtune {

inline constexpr std::size_t max_axis_values = 10'000;

enum class AxisKind {
  size,          ///< a whole number from 1 up
  count,         ///< a whole number from 0 up
  size_or_auto,  ///< a size or "auto"
  number,        ///< any number above 0
  choice,        ///< one of the axis's declared values
  text,          ///< anything, such as a file name
};

/// A name and the values to try. The first value of a config axis is its default.
struct Axis {
  std::string name;
  AxisKind kind = AxisKind::size;
  std::vector<Value> values;
  /// What a choice axis accepts, when that is more than `values`.
  std::vector<Value> choices{};
  /// A problem axis that is left out of the problem until --axis gives it values.
  bool optional = false;
  /// Whether the user's list has a range in it, of which not every value need suit the workload.
  bool has_range = false;
};

/// Reads a comma-separated list for `axis`. Numbers may carry a suffix (4k, 4Ki) or form a range (1:8, 0:64:16,
/// 64:4096:x2); `\,` is a comma inside a word. Repeated values count once. Throws InputError.
std::vector<Value> parse_axis_values(const Axis& axis, std::string_view list);

/// The size of the product of `axes`, as a double because it may overflow any integer.
double count_combinations(const std::vector<Axis>& axes);

/// The product of `axes`, with the last axis varying fastest.
std::vector<Settings> combinations(const std::vector<Axis>& axes);

/// Null when no axis has this name.
const Axis* find_axis(const std::vector<Axis>& axes, std::string_view name);

}  // namespace teamtune
