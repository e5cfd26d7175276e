// What a site launches in production. Asking the table and Kokkos takes microseconds, so each thread remembers.

#include <bit>
#include <teamtune/detail/site.hpp>
#include <unordered_map>

#include "runtime/site_lookup.hpp"

namespace teamtune::detail {
namespace {

// To five significant bits, so that a size which drifts keeps its answer. Entries are much further apart than that.
std::int64_t rounded(std::int64_t size) {
  constexpr int kept_bits = 5;
  if (size < (1 << kept_bits)) return size;
  const std::int64_t step = std::int64_t{1} << (std::bit_width(static_cast<std::uint64_t>(size)) - kept_bits);
  return (size + (step / 2)) & ~(step - 1);
}

bool operator==(const SiteKey& a, const SiteKey& b) {
  return a.kernel == b.kernel && a.details == b.details && a.sizes == b.sizes;
}

SiteKey rounded(SiteKey key) {
  for (std::int64_t& size : key.sizes) size = rounded(size);
  return key;
}

class AnswerMemory {
 public:
  const SiteAnswer* find(const std::string& label, const SiteKey& exact) {
    Shortcut& shortcut = shortcuts_[shortcut_index(label, exact)];
    if (shortcut.known != nullptr && shortcut.key == exact && shortcut.known->label == label)
      return &shortcut.known->answer;
    const SiteKey key = rounded(exact);
    for (auto [item, end] = recent_.equal_range(hash(label, key)); item != end; ++item) {
      if (item->second.key != key || item->second.label != label) continue;
      shortcut = {.key = exact, .known = &item->second};
      return &item->second.answer;
    }
    return nullptr;
  }

  const SiteAnswer& add(const std::string& label, const SiteKey& exact, SiteAnswer answer) {
    constexpr std::size_t most_answers = 4096;
    if (recent_.size() == most_answers) {
      older_ = std::exchange(recent_, {});
      shortcuts_ = {};
    }
    const SiteKey key = rounded(exact);
    return recent_.emplace(hash(label, key), Remembered{label, key, std::move(answer)})->second.answer;
  }

 private:
  struct Remembered {
    std::string label;
    SiteKey key;
    SiteAnswer answer;
  };

  /// Most launches are just like the last one of their site, and are answered here without hashing their label.
  struct Shortcut {
    SiteKey key;
    const Remembered* known;
  };
  static constexpr unsigned shortcut_bits = 8;

  static std::size_t shortcut_index(const std::string& label, const SiteKey& key) {
    SiteKey mixed{.details = reinterpret_cast<std::uintptr_t>(key.kernel)};
    mixed.add((key.sizes[0] << 8U) + label.size());
    return mixed.details >> (64 - shortcut_bits);
  }

  static std::uint64_t hash(const std::string& label, SiteKey key) {
    key.add(std::hash<std::string>()(label));
    for (const std::int64_t size : key.sizes) key.details = (31 * key.details) + size;
    return key.details;
  }

  std::array<Shortcut, 1U << shortcut_bits> shortcuts_{};
  std::unordered_multimap<std::uint64_t, Remembered> recent_;
  /// Kept for a launch that is under way, whose functor may itself reach a site.
  std::unordered_multimap<std::uint64_t, Remembered> older_;
};

// A site may be reached from a static destructor, which runs after the main thread's own have.
AnswerMemory& answer_memory() {
  thread_local AnswerMemory* memory = nullptr;
  struct Owner {
    ~Owner() { delete std::exchange(memory, nullptr); }
  };
  if (memory == nullptr) {
    memory = new AnswerMemory;
    thread_local const Owner owner;
  }
  return *memory;
}

}  // namespace

Settings Site::default_options() const {
  Settings values;
  for (const Axis& axis : options) values.set(axis.name, axis.values.front());
  return values;
}

const SiteAnswer* recall_site(const std::string& label, const SiteKey& key) { return answer_memory().find(label, key); }

const SiteAnswer& answer_site(const std::string& label, const Site& site, const SiteKey& key) {
  return answer_memory().add(label, key, look_up_site(site));
}

}  // namespace teamtune::detail
