#pragma once

#include <functional>
#include <span>
#include <string>
#include <utility>
#include <vector>

namespace teamtune {

/// Halves `suspects`, which together have `fault`, until it has the ones to blame, each with its own fault.
/// `fault_with` tries a subset, and returns nothing when that is sound. Whatever is not blamed has passed together. Of
/// several suspects none may be blamed, when the fault does not show again.
template <class Suspect>
std::vector<std::pair<Suspect, std::string>> find_culprits(
    const std::vector<Suspect>& suspects, const std::string& fault,
    const std::function<std::string(const std::vector<Suspect>&)>& fault_with) {
  std::vector<Suspect> sound;
  std::vector<std::pair<Suspect, std::string>> culprits;
  const auto split = [&](const auto& self, std::span<const Suspect> group, const std::string& known) -> void {
    if (group.size() == 1) culprits.emplace_back(group.front(), known);
    if (group.size() <= 1) return;
    for (const auto half : {group.first(group.size() / 2), group.subspan(group.size() / 2)}) {
      std::vector<Suspect> tried = sound;
      tried.insert(tried.end(), half.begin(), half.end());
      if (const std::string found = fault_with(tried); !found.empty()) {
        self(self, half, found);
      } else {
        sound = std::move(tried);
      }
    }
  };
  split(split, suspects, fault);
  return culprits;
}

}  // namespace teamtune
