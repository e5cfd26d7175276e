#pragma once

#include <functional>
#include <map>
#include <type_traits>
#include <vector>

namespace teamtune {

/// The addresses of the items for which this holds.
template <class Items, class Holds>
auto those_where(Items& items, const Holds& holds) {
  std::vector<decltype(items.data())> found;
  for (auto& item : items) {
    if (std::invoke(holds, item)) found.push_back(&item);
  }
  return found;
}

/// Items with one key make a group. The groups are in the order of their first items.
template <class Item, class KeyOf>
std::vector<std::vector<Item>> grouped(std::vector<Item> items, const KeyOf& key_of) {
  std::map<std::decay_t<std::invoke_result_t<KeyOf, Item&>>, std::size_t> positions;
  std::vector<std::vector<Item>> groups;
  for (Item& item : items) {
    const auto [position, is_new] = positions.try_emplace(std::invoke(key_of, item), groups.size());
    (is_new ? groups.emplace_back() : groups[position->second]).push_back(std::move(item));
  }
  return groups;
}

}  // namespace teamtune
