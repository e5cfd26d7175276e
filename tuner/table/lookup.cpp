#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <atomic>
#include <bit>
#include <map>
#include <set>
#include <span>
#include <teamtune/detail/hash.hpp>
#include <teamtune/errors.hpp>
#include <teamtune/lookup.hpp>

#include "journal/machine.hpp"
#include "support/escape.hpp"
#include "support/per_thread.hpp"
#include "support/text.hpp"
#include "support/warn.hpp"
#include "table/answering.hpp"
#include "table/entry_words.hpp"

namespace teamtune {
namespace {

// An answer that this thread has had before.
struct Memo {
  std::uint64_t table = 0;
  std::string workload;
  Settings problem;
  std::vector<std::string> words;
  const Choice* choice = nullptr;

  bool answers(std::uint64_t asked_table, std::string_view asked_workload, Query query) const {
    if (table != asked_table || problem.size() != query.size() || workload != asked_workload) return false;
    auto item = problem.begin();
    auto word = words.begin();
    return std::ranges::all_of(query, [&](const Term& term) {
      const auto& [name, value] = *item++;
      const std::string& text = *word++;
      return name == term.name &&
             (term.is_word ? !value.is_number() && text == term.word : value == Value(term.number));
    });
  }
};

std::size_t hash_query(std::string_view workload, Query query) {
  std::uint64_t hash = std::hash<std::string_view>{}(workload);
  for (const Term& term : query)
    detail::sign(hash,
                 term.is_word ? std::hash<std::string_view>{}(term.word) : std::bit_cast<std::uint64_t>(term.number));
  return hash >> 40U;
}

}  // namespace

struct Table::Contents {
  struct Answers {
    Choice exact;
    Choice nearest;
  };

  struct WorkloadAnswers {
    std::vector<TableRow> rows;
    /// One for each row.
    std::vector<Answers> entries;
    Choice fallback;
    /// Those of the entries for any device.
    std::set<std::string> axes;

    void add(const TableRow& row) {
      const auto choice = [&](Match match) {
        return Choice{.match = match,
                      .config = row.best,
                      .problem = row.problem,
                      .facts = row.facts,

                      .is_default = row.best == row.default_config,
                      .finalists = row.finalists,
                      .default_config = row.default_config,
                      .threads = static_cast<int>(std::clamp(row.machine.number_or("threads", 0), 0.0, 1e9)),
                      .fallback = row.fallback};
      };
      rows.push_back(row);
      entries.push_back({.exact = choice(Match::exact), .nearest = choice(Match::nearest)});
    }
  };

  // A misspelt name would otherwise cost the whole gain without a word.
  void report_lack(const std::string& what, std::string_view name, const std::vector<std::string>& known) const {
    if (path.empty()) return;
    const std::string text =
        fmt::format("{} has no {}{}", path, what, known.empty() ? "" : "; " + suggest(name, known));
    if (on_error == OnError::raise) throw InputError(text);
    warn_once(text + "; using the default");
  }

  /// Never reused, unlike an address.
  std::uint64_t id = ++made;
  /// Empty unless a file was read.
  std::string path;
  OnError on_error = OnError::warn;
  Settings asker;
  std::map<std::string, WorkloadAnswers, std::less<>> workloads;
  Choice unknown;

  static inline std::atomic<std::uint64_t> made = 0;
};

Settings to_settings(Query query) {
  Settings settings;
  for (const Term& term : query)
    settings.set(term.name, term.is_word ? Value(std::string(term.word)) : Value(term.number));
  return settings;
}

std::string_view to_string(Match match) {
  return std::array{"exact", "nearest", "default"}.at(static_cast<std::size_t>(match));
}

std::string mpi_library_name(std::string_view version_text) {
  const std::string_view line = version_text.substr(0, version_text.find_first_of(",\n"));
  const auto label = line.find(" Version:");
  if (label == std::string_view::npos) return std::string(line);
  return std::string(line.substr(0, label)) + ' ' + std::string(trim(line.substr(line.find(':') + 1)));
}

bool Device::matches(const Settings& machine) const {
  const auto agrees = [&](const std::string& ours, const char* fact) {
    return ours.empty() || ours == machine.text_or(fact, "");
  };
  const bool has_our_cpu = cpu.empty() || is_for_cpu(machine, cpu);
  // A whole command was timed, on whatever it uses.
  if (machine.text_or("backend", "") == "any") return has_our_cpu;
  return agrees(backend, "backend") && (gpu.empty() ? has_our_cpu : agrees(gpu, "gpu")) &&
         (!has_world(machine) || agrees(mpi, "mpi"));
}

Table::Table() : contents_(std::make_shared<Contents>()) {}

Table::Table(const std::string& path, const Device& device, OnError on_error) {
  const auto contents = std::make_shared<Contents>();
  contents_ = contents;
  contents->on_error = on_error;
  contents->asker = asker_with(device.threads);
  try {
    for (const TableRow& row : read_table(path)) {
      auto& answers = contents->workloads[row.workload];
      const bool is_ours = device.matches(row.machine);
      if (is_ours || answers.rows.empty())
        answers.fallback = {.config = row.default_config, .problem = {}, .facts = {}};
      for (const auto& [axis, value] : row.problem) answers.axes.insert(axis);
      if (is_ours) answers.add(row);
      if (answers.rows.empty()) answers.fallback.tuned_on = device_text(row.machine);
    }
    contents->path = path;
  } catch (const std::exception& error) {
    if (on_error == OnError::raise) throw InputError(error.what());
    warn_once(error.what() + std::string("; using defaults"));
  }
}

bool Table::has(std::string_view workload, const Settings& problem) const {
  const auto known = contents_->workloads.find(workload);
  return known != contents_->workloads.end() &&
         std::ranges::all_of(problem, [&](const auto& axis) { return known->second.axes.contains(axis.first); });
}

const Choice& Table::find(std::string_view workload, const Settings& problem) const {
  return find(workload, problem, [](const Choice& /*choice*/) { return true; });
}

const Choice& Table::find(std::string_view workload, const Settings& problem,
                          const std::function<bool(const Choice&)>& applies) const {
  const auto known = contents_->workloads.find(as_utf8(workload));
  if (known == contents_->workloads.end()) {
    std::vector<std::string> names;
    for (const auto& [name, answers] : contents_->workloads) names.push_back(name);
    contents_->report_lack(fmt::format("entry for '{}'", workload), workload, names);
    return contents_->unknown;
  }
  const Contents::WorkloadAnswers& answers = known->second;
  for (const auto& [axis, value] : problem) {
    if (!answers.axes.contains(axis))
      contents_->report_lack(fmt::format("axis '{}' for {}", axis, workload), axis,
                             {answers.axes.begin(), answers.axes.end()});
  }
  for (std::set<const TableRow*> refused;;) {
    const auto [row, is_exact] = answering_entry(answers.rows, problem, contents_->asker, refused);
    if (row == nullptr) return answers.fallback;
    const Contents::Answers& entry = answers.entries[row - answers.rows.data()];
    const Choice& choice = is_exact ? entry.exact : entry.nearest;
    if (applies(choice)) return choice;
    refused.insert(row);
  }
}

const Choice& Table::lookup(std::string_view workload, Query problem) const {
  // Each thread has its own, so there is nothing to lock. Neighbouring slots take queries that collide.
  constexpr std::size_t ways = 4;
  const auto set = std::span(of_this_thread<std::array<Memo, 256 * ways>>())
                       .subspan(hash_query(workload, problem) % 256 * ways, ways);
  for (const Memo& memo : set) {
    if (memo.answers(contents_->id, workload, problem)) return *memo.choice;
  }
  Settings values = to_settings(problem);
  const Choice& choice = find(workload, values);
  std::shift_right(set.begin(), set.end(), 1);
  Memo& memo = set.front() = {.table = contents_->id,
                              .workload = std::string(workload),
                              .problem = std::move(values),
                              .words = {},
                              .choice = &choice};
  for (const Term& term : problem) memo.words.emplace_back(term.word);
  return choice;
}

}  // namespace teamtune
