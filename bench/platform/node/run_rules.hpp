#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "platform/process/view_layout.hpp"

namespace teamtune {

/// The rules that a run's processes get, as view_layout.hpp has them.
struct RunRules {
  struct Item {
    view::Rule rule;
    std::string text;
  };

  /// Those of this process.
  static RunRules inherited();

  void add(view::Rule rule, std::string text = {}) { items.push_back({rule, std::move(text)}); }
  void add(const RunRules& others) { items.insert(items.end(), others.items.begin(), others.items.end()); }
  bool has(view::Rule rule) const;
  /// Empty when there is none.
  std::string latest(view::Rule rule) const;
  /// The variable's value.
  std::string text() const;

  std::vector<Item> items{};
};

}  // namespace teamtune
