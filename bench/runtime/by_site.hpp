#pragma once

#include <span>
#include <string>
#include <unordered_map>
#include <vector>

#include "runtime/site_names.hpp"
#include "runtime/sizes.hpp"

namespace teamtune {

/// Things that each belong to one problem of a site. Finding one takes no longer when a program has more sites.
template <class Thing>
class BySite {
 public:
  struct Item {
    Settings problem;
    Thing thing;
  };

  void add(const ProblemId& id, Thing thing) { items_[site_name(id)].push_back({id.problem, std::move(thing)}); }

  /// Those of this problem's site, at any size.
  std::span<const Item> of_site(const ProblemId& id) const {
    const auto found = items_.find(site_name(id));
    return found == items_.end() ? std::span<const Item>() : found->second;
  }

  /// The nearest whose problem has the launches of this one; null if there is none.
  const Thing* find(const ProblemId& id) const {
    const auto items = of_site(id);
    const Item* nearest = with_shared_problem(items, id.problem, &Item::problem);
    return nearest != nullptr ? &nearest->thing : nullptr;
  }

 private:
  std::unordered_map<std::string, std::vector<Item>> items_;
};

}  // namespace teamtune
