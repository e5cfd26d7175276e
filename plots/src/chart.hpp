#pragma once

// What all charts share. Users' text goes only into data and scale domains, which Vega never evaluates.
//
// A row's field "tip" holds all that its mark says, since the page also lists the tips for those without a mouse.

#include <algorithm>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "measure/statistics.hpp"
#include "support/json.hpp"

namespace teamtune::plots {

/// What a chart is about.
struct Subject {
  std::string name;
  /// Empty for a chart of several machines.
  std::string hardware;
};

struct Chart {
  std::string title;
  /// How to read it.
  std::string caption;
  /// Vega-Lite, with its data.
  Json spec;
  /// What its signs mean, for a figure that is shown without the caption.
  std::string key = {};
  Subject subject = {};
};

/// None when the data gives nothing to draw.
using MaybeChart = std::optional<Chart>;

/// A spec from JSON text in which each string "$name" stands for that member of `parts`.
Json spec_from(std::string_view text, const Json& parts);

/// Makes a spec whole: its schema, the house style, and a title for use outside the page.
Json standalone(const Chart& chart);

/// Letters, digits and hyphens only.
std::string file_name(const Chart& chart);

enum class Unit { seconds, bytes, bytes_per_second, factor };

/// The encoding of a positive `field` of `rows`: on a log scale unless its values lie close, with labels in the unit.
/// The scale also covers the fields `low` and `high`, where rows have them.
Json quantity(const Json& rows, const char* field, const std::string& title, Unit unit);

/// The different values of a field, in the order of the rows.
Json distinct(const Json& rows, const char* field);

/// The encoding of a field of words, which keeps the order of the rows.
Json category(const Json& rows, const char* field, const Json& title = nullptr);

/// Okabe and Ito's colours, which people with any common colour blindness can tell apart.
const char* safe_colour(std::size_t index);

/// As in "1.25 µs".
std::string format_time(double seconds);

/// The same for each time in a text that `format_seconds` has written.
std::string with_micro_sign(std::string text);

/// As in "1.25×".
std::string format_factor(double factor);

/// As in "1.25× to 1.31×".
std::string format_factors(const Ratio& interval);

/// At most `limit` of the items, evenly spread from the first to the last.
template <class Item>
std::vector<Item> thinned(const std::vector<Item>& items, std::size_t limit) {
  if (items.size() <= limit) return items;
  std::vector<Item> kept;
  kept.reserve(limit);
  for (std::size_t i = 0; i < limit; ++i)
    kept.push_back(items[i * (items.size() - 1) / std::max<std::size_t>(1, limit - 1)]);
  return kept;
}

/// A sentence for a caption when there are more than the `most` that are drawn; otherwise empty.
std::string shown_of(std::size_t most, std::size_t all, std::string_view things);

}  // namespace teamtune::plots
