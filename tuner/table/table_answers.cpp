#include "table/table_answers.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <span>
#include <teamtune/errors.hpp>

#include "journal/machine.hpp"
#include "support/escape.hpp"
#include "support/text.hpp"
#include "support/warn.hpp"
#include "table/answering.hpp"
#include "table/entry_tree.hpp"
#include "table/entry_words.hpp"
#include "table/table_outline.hpp"

namespace teamtune {

KernelSet KernelSet::fitting(std::string_view name, std::string_view family) {
  return {
      .key = fmt::format("{}:{}{}", name.size(), name, family),
      .kernels = {{.name = name, .family = family}, {.name = name, .family = {}}, {.name = {}, .family = family}, {}}};
}

namespace detail {
namespace {

using teamtune_entry_rule::Node;

KernelFacts kernel_facts_of(const EntryOutline& entry) {
  const auto if_there = [](std::string_view fact) {
    return fact.data() != nullptr ? std::optional(fact) : std::nullopt;
  };
  return {.name = if_there(entry.kernel), .family = if_there(entry.family)};
}

}  // namespace

TableAnswers::TableAnswers(std::shared_ptr<const TableOutline> table, std::string path, const Device& device,
                           OnError on_error)
    : table_(std::move(table)), path_(std::move(path)), on_error_(on_error), threads_(device.threads) {
  const Settings asker = asker_with(device.threads);
  for (const auto& [fields, facts] : table_->machines())
    machines_.push_back({.is_ours = device.matches(facts), .origin = origin_of(facts, asker)});
}

TableAnswers::Workload* TableAnswers::workload_named(std::string_view name) const {
  if (table_ == nullptr || !table_->has(name)) return nullptr;
  const std::scoped_lock lock(mutex_);
  if (const auto known = workloads_.find(name); known != workloads_.end()) return &known->second;
  const auto entries = table_->entries_of(name);
  Workload workload;
  for (const EntryOutline* entry : entries) {
    Settings problem = read_problem(entry->problem);
    for (const auto& [axis, value] : problem) {
      const Value* earlier = value.is_number() ? nullptr : workload.axes.find(axis);
      if (earlier == nullptr || !earlier->is_number()) workload.axes.set(axis, value);
    }
    if (!machines_[entry->record].is_ours) continue;
    workload.has_exact_only = workload.has_exact_only || entry->is_exact_only;
    workload.by_kernel[kernel_facts_of(*entry)].push_back(
        {.entry = static_cast<int>(workload.entries.size()), .axis = -1});
    workload.entries.push_back({.problem = std::move(problem), .entry = entry});
  }
  for (const auto& [kernel, nodes] : workload.by_kernel) workload.kernels.push_back(kernel);
  workload.last = workload.entries.empty() ? entries.back() : workload.entries.back().entry;
  return &workloads_.try_emplace(entries.front()->workload, std::move(workload)).first->second;
}

const TableAnswers::Tree& TableAnswers::tree_of(Workload& workload, const KernelSet* only) const {
  std::string key = only != nullptr ? only->key : "";
  const std::scoped_lock lock(mutex_);
  if (const auto known = workload.trees.find(key); known != workload.trees.end()) return known->second;
  Tree tree;
  for (const KernelFacts& facts : only != nullptr ? only->kernels : workload.kernels) {
    if (const auto nodes = workload.by_kernel.find(facts); nodes != workload.by_kernel.end())
      tree.insert(tree.end(), nodes->second.begin(), nodes->second.end());
  }
  arrange_as_tree(tree, [&](int entry) -> const Settings& { return workload.entries[entry].problem; });
  return workload.trees[std::move(key)] = std::move(tree);
}

const TableAnswers::Choices& TableAnswers::choices_of(Tuned& tuned) const {
  const std::scoped_lock lock(mutex_);
  if (tuned.choices == nullptr) {
    TableRow row = table_->row_of(*tuned.entry);
    const bool is_default = row.best == row.default_config;
    Choice choice{.match = Match::nearest,
                  .config = std::move(row.best),
                  .problem = std::move(row.problem),
                  .facts = std::move(row.facts),
                  .is_default = is_default,
                  .finalists = std::move(row.finalists),
                  .default_config = std::move(row.default_config),
                  .threads = static_cast<int>(std::clamp(row.machine.number_or("threads", 0), 0.0, 1e9)),
                  .fallback = std::move(row.fallback),
                  .ranks = spread_of(row.machine).ranks,
                  .nodes = spread_of(row.machine).nodes};
    tuned.choices = std::make_unique<Choices>(Choices{.exact = choice, .nearest = std::move(choice)});
    tuned.choices->exact.match = Match::exact;
  }
  return *tuned.choices;
}

const Choice& TableAnswers::fallback_of(Workload& workload) const {
  const std::scoped_lock lock(mutex_);
  if (workload.fallback == nullptr) {
    const TableRow row = table_->row_of(*workload.last);
    workload.fallback =
        std::make_unique<Choice>(Choice{.config = row.default_config,
                                        .problem = {},
                                        .facts = {},
                                        .tuned_on = workload.entries.empty() ? device_text(row.machine) : ""});
  }
  return *workload.fallback;
}

const Choice* TableAnswers::nearest_that_applies(Workload& workload, const Tree& tree, const Settings& problem,
                                                 const Applies& applies) const {
  std::vector<Tuned>& entries = workload.entries;
  std::set<const Tuned*> refused;
  const auto counts = [&](const Tuned& tuned) { return !refused.contains(&tuned); };
  const auto origin_of = [&](const Tuned& tuned) {
    teamtune_entry_rule::Origin origin = machines_[tuned.entry->record].origin;
    origin.is_exact_only = tuned.entry->is_exact_only;
    return origin;
  };
  const Choice* accepted = nullptr;
  // False when none of them is left.
  const auto offer_best_of = [&](std::span<const Node> nodes) {
    auto chooser = teamtune_entry_rule::chooser_for<Tuned>(problem, threads_, counts, origin_of);
    chooser.search(entries.data(), nodes.data(), nodes.data() + nodes.size());
    const auto [tuned, is_exact] = chooser.best;
    if (tuned == nullptr) return false;
    const Choices& choices = choices_of(entries[tuned - entries.data()]);
    const Choice& choice = is_exact ? choices.exact : choices.nearest;
    if (!applies || applies(choice)) {
      accepted = &choice;
    } else {
      refused.insert(tuned);
    }
    return true;
  };
  if (!offer_best_of(tree) || accepted != nullptr) return accepted;
  // All may be refused, and each search of the tree would pass all those that were so far.
  std::map<double, Tree> by_distance;
  for (const Node& node : tree) {
    by_distance[teamtune_entry_rule::distance_to(problem, entries[node.entry].problem)].push_back(
        {.entry = node.entry, .axis = -1});
  }
  for (const auto& [distance, equals] : by_distance) {
    while (offer_best_of(equals)) {
      if (accepted != nullptr) return accepted;
    }
  }
  return nullptr;
}

// A misspelt name would otherwise cost the whole gain without a word.
void TableAnswers::report_lack(const std::string& what, std::string_view name,
                               const std::function<std::vector<std::string>()>& known) const {
  // Each suggestion takes a look at every name, and a program may ask for hundreds that a large table lacks.
  constexpr std::size_t most_compared = 2000;
  const std::string lack = fmt::format("{} has no {}", path_, what);
  if (on_error_ == OnError::raise) {
    const auto names = known();
    throw InputError(names.empty() ? lack : lack + "; " + suggest(name, names));
  }
  const std::scoped_lock lock(mutex_);
  if (lacks_.size() == most_warnings || !lacks_.insert(what).second) return;
  const auto names = names_compared_ < most_compared ? known() : std::vector<std::string>();
  names_compared_ += names.size();
  warn_once((names.empty() ? lack : lack + "; " + suggest(name, names)) + "; using the default");
}

const Settings* TableAnswers::axes_of(std::string_view workload) const {
  const Workload* known = workload_named(workload);
  return known != nullptr ? &known->axes : nullptr;
}

bool TableAnswers::has_exact_only(std::string_view workload) const {
  const Workload* known = workload_named(as_utf8(workload));
  return known != nullptr && known->has_exact_only;
}

const std::vector<KernelFacts>& TableAnswers::kernels_of(std::string_view workload) const {
  static const auto& none = *new std::vector<KernelFacts>;
  const Workload* known = workload_named(as_utf8(workload));
  return known != nullptr ? known->kernels : none;
}

std::vector<TableRow> TableAnswers::rows_for(std::string_view workload, const Settings& problem) const {
  std::vector<TableRow> rows;
  if (const Workload* known = workload_named(workload)) {
    for (const Tuned& tuned : known->entries) {
      if (tuned.problem == problem) rows.push_back(table_->row_of(*tuned.entry));
    }
  }
  return rows;
}

const Choice& TableAnswers::find(std::string_view workload, const Settings& problem, const Applies& applies,
                                 const KernelSet* only) const {
  if (table_ == nullptr) return unknown_;
  Workload* const known = workload_named(as_utf8(workload));
  if (known == nullptr) {
    report_lack(fmt::format("entry for '{}'", workload), workload, [&] { return table_->workloads(); });
    return unknown_;
  }
  for (const auto& [axis, value] : problem) {
    if (known->axes.find(axis) != nullptr) continue;
    report_lack(fmt::format("axis '{}' for {}", axis, workload), axis, [&] {
      std::vector<std::string> names;
      for (const auto& [name, last] : known->axes) names.push_back(name);
      std::ranges::sort(names);
      return names;
    });
  }
  const Choice* choice = nearest_that_applies(*known, tree_of(*known, only), problem, applies);
  return choice != nullptr ? *choice : fallback_of(*known);
}

}  // namespace detail
}  // namespace teamtune
