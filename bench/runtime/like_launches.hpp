#pragma once

// What is remembered of the launches that have one label and key. Working anything out anew takes microseconds.

#include <array>
#include <teamtune/detail/site.hpp>
#include <unordered_map>
#include <utility>

namespace teamtune {

inline bool is_same_key(const detail::SiteKey& a, const detail::SiteKey& b) {
  return a.kernel == b.kernel && a.details == b.details && a.sizes == b.sizes;
}

/// With `IsRounded`, sizes count as `rounded_size` gives them.
template <class Memo, bool IsRounded>
class LikeLaunches {
 public:
  Memo* find(const std::string& label, const detail::SiteKey& exact) {
    Shortcut& shortcut = shortcuts_[shortcut_index(label, exact)];
    if (shortcut.known != nullptr && is_same_key(shortcut.key, exact) && shortcut.known->label == label)
      return &shortcut.known->memo;
    const detail::SiteKey key = rounded(exact);
    for (auto [item, end] = recent_.equal_range(hash(label, key)); item != end; ++item) {
      if (!is_same_key(item->second.key, key) || item->second.label != label) continue;
      shortcut = {.key = exact, .known = &item->second};
      return &item->second.memo;
    }
    return nullptr;
  }

  Memo& add(const std::string& label, const detail::SiteKey& exact, Memo memo) {
    constexpr std::size_t most_memos = 4096;
    if (recent_.size() == most_memos) {
      older_ = std::exchange(recent_, {});
      shortcuts_ = {};
    }
    const detail::SiteKey key = rounded(exact);
    return recent_.emplace(hash(label, key), Remembered{label, key, std::move(memo)})->second.memo;
  }

 private:
  struct Remembered {
    std::string label;
    detail::SiteKey key;
    Memo memo;
  };
  /// Most launches are just like the last one of their site, and are answered here without hashing their label.
  struct Shortcut {
    detail::SiteKey key;
    Remembered* known;
  };
  static constexpr unsigned shortcut_bits = 10;

  static detail::SiteKey rounded(detail::SiteKey key) {
    for (std::int64_t& size : key.sizes) size = IsRounded ? detail::rounded_size(size) : size;
    return key;
  }

  static std::size_t shortcut_index(const std::string& label, const detail::SiteKey& key) {
    detail::SiteKey mixed{.details = reinterpret_cast<std::uintptr_t>(key.kernel)};
    mixed.add((key.sizes[0] << 8U) + (key.sizes[1] << 32U) + label.size());
    return mixed.details >> (64 - shortcut_bits);
  }

  static std::uint64_t hash(const std::string& label, detail::SiteKey key) {
    key.add(std::hash<std::string>()(label));
    key.add(reinterpret_cast<std::uintptr_t>(key.kernel));
    for (const std::int64_t size : key.sizes) key.details = (31 * key.details) + size;
    return key.details;
  }

  std::array<Shortcut, 1U << shortcut_bits> shortcuts_{};
  std::unordered_multimap<std::uint64_t, Remembered> recent_;
  /// Kept for a launch that is under way, whose functor may itself reach a site.
  std::unordered_multimap<std::uint64_t, Remembered> older_;
};

}  // namespace teamtune
