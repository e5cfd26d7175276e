#include <algorithm>
#include <array>
#include <atomic>
#include <bit>
#include <cmath>
#include <cstdio>
#include <map>
#include <mutex>
#include <optional>
#include <set>
#include <span>
#include <teamtune/errors.hpp>
#include <teamtune/lookup.hpp>
#include <teamtune/neighbours.hpp>
#include <teamtune/text.hpp>

#include "journal/environment.hpp"
#include "journal/machine.hpp"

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
  for (const Term& term : query) {
    hash ^= term.is_word ? std::hash<std::string_view>{}(term.word) : std::bit_cast<std::uint64_t>(term.number);
    hash = (hash ^ (hash >> 32U)) * 0x9e3779b97f4a7c15U;
  }
  return hash >> 40U;
}

std::optional<double> distance_on_named_axes(const Settings& asked, const Settings& tuned) {
  Settings named;
  for (const auto& [name, value] : asked) {
    if (const Value* theirs = tuned.find(name)) named.set(name, *theirs);
  }
  return problem_distance(asked, named);
}

}  // namespace

struct Table::Contents {
  struct Answers {
    Choice exact;
    Choice nearest;
    Settings machine;
    bool is_other_environment;
  };

  struct WorkloadAnswers {
    std::vector<Answers> entries;
    Choice fallback;
  };

  /// Never reused, unlike an address.
  std::uint64_t id = ++made;
  int threads = 0;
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
  return agrees(backend, "backend") && (gpu.empty() ? agrees(cpu, "cpu") : agrees(gpu, "gpu")) &&
         (!has_world(machine) || agrees(mpi, "mpi"));
}

Table::Table() : contents_(std::make_shared<Contents>()) {}

Table::Table(const std::string& path, const Device& device, OnError on_error) {
  const auto contents = std::make_shared<Contents>();
  contents_ = contents;
  contents->threads = device.threads;
  const Settings here = environment_facts(true);
  try {
    for (const TableRow& row : read_table(path)) {
      auto& answers = contents->workloads[row.workload];
      answers.fallback = {
          .config = row.default_config, .problem = {}, .facts = {}, .shape = shape_of(row.default_config)};
      if (!device.matches(row.machine)) continue;
      const auto choice = [&](Match match) {
        return Choice{.match = match,
                      .config = row.best,
                      .problem = row.problem,
                      .facts = row.facts,
                      .shape = shape_of(row.best)};
      };
      answers.entries.push_back({.exact = choice(Match::exact),
                                 .nearest = choice(Match::nearest),
                                 .machine = row.machine,
                                 .is_other_environment = has_other_environment(row.machine, here)});
    }
  } catch (const std::exception& error) {
    if (on_error == OnError::raise) throw InputError(error.what());
    static std::mutex mutex;
    static std::set<std::string> said;
    const std::scoped_lock lock(mutex);
    if (said.insert(error.what()).second) std::fprintf(stderr, "teamtune: warning: %s; using defaults\n", error.what());
  }
}

Table Table::only_for(const Device& device) const {
  const auto contents = std::make_shared<Contents>();
  contents->threads = contents_->threads;
  contents->workloads = contents_->workloads;
  for (auto& [name, answers] : contents->workloads)
    std::erase_if(answers.entries, [&](const auto& entry) { return !device.matches(entry.machine); });
  Table narrowed;
  narrowed.contents_ = contents;
  return narrowed;
}

const Choice& Table::find(std::string_view workload, const Settings& problem) const {
  const auto known = contents_->workloads.find(workload);
  if (known == contents_->workloads.end()) return contents_->unknown;

  const Contents::Answers* best = nullptr;
  std::array<double, 5> least{};
  bool ambiguous = false;
  for (const auto& entry : known->second.entries) {
    const auto distance = distance_on_named_axes(problem, entry.exact.problem);
    if (!distance) continue;
    // Then the entry that assumes least, the one with the most similar threads, one from this environment, and a full
    // run over a quick or online one. Of equals, the latest.
    const std::array rank{*distance, static_cast<double>(entry.exact.problem.size()),
                          std::abs(entry.machine.number_or("threads", 0) - contents_->threads),
                          entry.is_other_environment ? 1.0 : 0.0,
                          entry.machine.text_or("sampling", "full") == "full" ? 0.0 : 1.0};
    if (best != nullptr && rank > least) continue;
    ambiguous = best != nullptr && rank == least && (ambiguous || entry.exact.problem != best->exact.problem);
    best = &entry;
    least = rank;
  }
  if (best == nullptr) return known->second.fallback;
  return least[0] == 0 && !ambiguous ? best->exact : best->nearest;
}

const Choice& Table::lookup(std::string_view workload, Query problem) const {
  // Each thread has its own, so there is nothing to lock. Neighbouring slots take queries that collide.
  constexpr std::size_t ways = 4;
  thread_local std::vector<Memo> memos(256 * ways);
  const auto set = std::span(memos).subspan(hash_query(workload, problem) % 256 * ways, ways);
  for (const Memo& memo : set) {
    if (memo.answers(contents_->id, workload, problem)) return *memo.choice;
  }
  std::shift_right(set.begin(), set.end(), 1);
  Memo& memo = set.front() = {
      .table = contents_->id, .workload = std::string(workload), .problem = to_settings(problem), .words = {}};
  for (const Term& term : problem) memo.words.emplace_back(term.word);
  memo.choice = &find(workload, memo.problem);
  return *memo.choice;
}

}  // namespace teamtune
