#include "table/entry_tree.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <vector>

namespace teamtune {
namespace {

struct Planted {
  const Settings* problem;
  teamtune_entry_rule::Node node;
  /// On the axis that is being split: the number as it counts, or else the word. Both are zero without the axis.
  double size = 0;
  const Value* word = nullptr;
};

bool lies_before(const Planted& a, const Planted& b) {
  if (a.word == nullptr && b.word == nullptr) return a.size < b.size;
  return b.word != nullptr && (a.word == nullptr || *a.word < *b.word);
}

// Judged by a few of the problems. Null when those are all alike.
const std::string* widest_axis(std::span<const Planted> items) {
  constexpr std::size_t samples = 5;
  // A step between words counts as one between sizes that are far apart.
  constexpr double widest_gap = 16;
  const std::string* widest = nullptr;
  double most = 0;
  for (const auto& [axis, value] : *items.front().problem) {
    double width = 0;
    for (std::size_t i = 1; i <= samples; ++i) {
      // Uneven steps, since a grid repeats itself at even ones.
      const Value* other = items[(items.size() - 1) * i * i / (samples * samples)].problem->find(axis);
      if (other != nullptr) width += std::min(widest_gap, teamtune_entry_rule::gap_between(value, *other));
    }
    if (width > most) widest = &axis;
    most = std::max(most, width);
  }
  return widest;
}

void split(std::span<Planted> items) {
  constexpr std::size_t most_in_a_leaf = 8;
  if (items.size() <= most_in_a_leaf) return;
  const std::size_t middle = items.size() / 2;
  if (const std::string* axis = widest_axis(items)) {
    for (Planted& item : items) {
      const Value* value = item.problem->find(*axis);
      const bool is_number = value != nullptr && value->is_number();
      item.size = is_number ? teamtune_entry_rule::counted_size(value->number()) : 0;
      item.word = is_number ? nullptr : value;
    }
    std::ranges::nth_element(items, items.begin() + static_cast<std::ptrdiff_t>(middle),
                             [](const Planted& a, const Planted& b) { return lies_before(a, b); });
    const Settings& problem = *items[middle].problem;
    if (const auto place = std::ranges::find(problem, *axis, &Settings::Item::first); place != problem.end())
      items[middle].node.axis = static_cast<int>(place - problem.begin());
  }
  split(items.first(middle));
  split(items.subspan(middle + 1));
}

}  // namespace

void arrange_as_tree(std::span<teamtune_entry_rule::Node> nodes,
                     const std::function<const Settings&(int entry)>& problem_of) {
  std::vector<Planted> items;
  items.reserve(nodes.size());
  for (const auto& node : nodes)
    items.push_back({.problem = &problem_of(node.entry), .node = {.entry = node.entry, .axis = -1}});
  split(items);
  std::ranges::transform(items, nodes.begin(), &Planted::node);
}

std::string nodes_as_cpp(std::span<const teamtune_entry_rule::Node> nodes) {
  std::string text;
  for (std::size_t place = 0; const auto& [entry, axis] : nodes)
    text += fmt::format("{}{{{}, {}}},", place++ % 8 == 0 ? "\n      " : " ", entry, axis);
  return text;
}

}  // namespace teamtune
