#include "platform/node/run_rules.hpp"

#include <algorithm>
#include <cstdlib>
#include <sstream>

#include "support/text.hpp"

namespace teamtune {

RunRules RunRules::inherited() {
  const char* value = std::getenv(view::rules_variable);
  std::istringstream list(value != nullptr ? value : "");
  RunRules rules;
  for (std::string item; std::getline(list, item, ':');) {
    if (!item.empty()) rules.add(static_cast<view::Rule>(item.front()), percent_decoded(item.substr(1)));
  }
  return rules;
}

bool RunRules::has(view::Rule rule) const { return std::ranges::count(items, rule, &Item::rule) > 0; }

std::string RunRules::latest(view::Rule rule) const {
  const auto item = std::ranges::find(items.rbegin(), items.rend(), rule, &Item::rule);
  return item != items.rend() ? item->text : "";
}

std::string RunRules::text() const {
  std::string list;
  // Launchers pass on only what a shell would.
  for (const auto& [rule, text] : items) list += static_cast<char>(rule) + percent_encoded(text, "/._-") + ':';
  return list;
}

}  // namespace teamtune
