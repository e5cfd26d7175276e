#pragma once

// What a table answers for one device. Only the workloads and entries that are asked for are ever built.

#include <atomic>
#include <compare>
#include <functional>
#include <map>
#include <memory>
#include <mutex>
#include <optional>
#include <set>
#include <teamtune/lookup.hpp>
#include <unordered_map>

#include "table/entry_rule.hpp"

namespace teamtune {

class TableOutline;
struct EntryOutline;

/// What the facts of an entry say of its kernel, if anything.
struct KernelFacts {
  std::optional<std::string_view> name;
  std::optional<std::string_view> family;

  auto operator<=>(const KernelFacts&) const = default;
};

/// Some of the kernels that a workload's entries may be for.
struct KernelSet {
  /// That kernel, and entries that say less of theirs but nothing else.
  static KernelSet fitting(std::string_view name, std::string_view family);

  /// Tells it from every other set that the workload is asked with. It is not empty.
  std::string key;
  std::vector<KernelFacts> kernels;
};

/// Any number of threads may ask at once.
class detail::TableAnswers {
 public:
  using Applies = std::function<bool(const Choice&)>;

  /// Without a table, it has nothing and lacks nothing. `path` is for messages.
  TableAnswers() = default;
  TableAnswers(std::shared_ptr<const TableOutline> table, std::string path, const Device& device, OnError on_error);

  /// Never reused, unlike an address.
  std::uint64_t id() const { return id_; }

  /// Of the workload's entries for any device, each with its last number, or else word. Null when there are no entries.
  const Settings* axes_of(std::string_view workload) const;
  /// Whether one of its entries for this device answers only for its own problem.
  bool has_exact_only(std::string_view workload) const;
  /// Those of its entries for this device.
  const std::vector<KernelFacts>& kernels_of(std::string_view workload) const;
  /// Its entries for this device and this very problem.
  std::vector<TableRow> rows_for(std::string_view workload, const Settings& problem) const;

  /// As `Table::find`. With a set, only among the entries for those kernels.
  const Choice& find(std::string_view workload, const Settings& problem, const Applies& applies,
                     const KernelSet* only = nullptr) const;

 private:
  using Tree = std::vector<teamtune_entry_rule::Node>;
  struct Choices {
    Choice exact;
    Choice nearest;
  };
  struct Tuned {
    Settings problem;
    const EntryOutline* entry;
    std::unique_ptr<Choices> choices{};
  };
  struct Workload {
    Settings axes;
    bool has_exact_only = false;
    /// For this device, in the table's order.
    std::vector<Tuned> entries;
    std::vector<KernelFacts> kernels;
    std::map<KernelFacts, Tree> by_kernel;
    /// By the key of a set of kernels, and under an empty one for all.
    std::map<std::string, Tree> trees;
    /// Its default is the fallback.
    const EntryOutline* last = nullptr;
    std::unique_ptr<Choice> fallback;
  };
  struct MachineFit {
    bool is_ours;
    teamtune_entry_rule::Origin origin;
  };

  // These four take the lock, and what they give never changes again.
  Workload* workload_named(std::string_view name) const;
  const Tree& tree_of(Workload& workload, const KernelSet* only) const;
  const Choices& choices_of(Tuned& tuned) const;
  const Choice& fallback_of(Workload& workload) const;

  const Choice* nearest_that_applies(Workload& workload, const Tree& tree, const Settings& problem,
                                     const Applies& applies) const;
  void report_lack(const std::string& what, std::string_view name,
                   const std::function<std::vector<std::string>()>& known) const;

  static inline std::atomic<std::uint64_t> made = 0;
  std::uint64_t id_ = ++made;
  std::shared_ptr<const TableOutline> table_;
  std::string path_;
  OnError on_error_ = OnError::warn;
  int threads_ = 0;
  std::vector<MachineFit> machines_;
  Choice unknown_;

  mutable std::mutex mutex_;
  mutable std::unordered_map<std::string_view, Workload> workloads_;
  mutable std::set<std::string> lacks_;
  mutable std::size_t names_compared_ = 0;
};

}  // namespace teamtune
