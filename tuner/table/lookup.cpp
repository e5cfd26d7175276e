#include <algorithm>
#include <array>
#include <bit>
#include <span>
#include <teamtune/detail/hash.hpp>
#include <teamtune/errors.hpp>
#include <teamtune/lookup.hpp>

#include "journal/machine.hpp"
#include "support/per_thread.hpp"
#include "support/text.hpp"
#include "support/warn.hpp"
#include "table/table_answers.hpp"
#include "table/table_outline.hpp"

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

Table::Table() : answers_(std::make_shared<detail::TableAnswers>()) {}

Table::Table(const std::string& path, const Device& device, OnError on_error) : Table() {
  try {
    answers_ = std::make_shared<detail::TableAnswers>(std::make_shared<TableOutline>(path), path, device, on_error);
  } catch (const std::exception& error) {
    if (on_error == OnError::raise) throw InputError(error.what());
    warn_once(error.what() + std::string("; using defaults"), Speakers::first_nodes);
  }
}

bool Table::has(std::string_view workload, const Settings& problem) const {
  const Settings* axes = answers_->axes_of(workload);
  return axes != nullptr &&
         std::ranges::all_of(problem, [&](const auto& axis) { return axes->find(axis.first) != nullptr; });
}

const Choice& Table::find(std::string_view workload, const Settings& problem) const {
  return answers_->find(workload, problem, nullptr);
}

const Choice& Table::find(std::string_view workload, const Settings& problem,
                          const std::function<bool(const Choice&)>& applies) const {
  return answers_->find(workload, problem, applies);
}

const Choice& Table::lookup(std::string_view workload, Query problem) const {
  // Each thread has its own, so there is nothing to lock. Neighbouring slots take queries that collide.
  constexpr std::size_t ways = 4;
  const auto set = std::span(of_this_thread<std::array<Memo, 256 * ways>>())
                       .subspan(hash_query(workload, problem) % 256 * ways, ways);
  for (const Memo& memo : set) {
    if (memo.answers(answers_->id(), workload, problem)) return *memo.choice;
  }
  Settings values = to_settings(problem);
  const Choice& choice = find(workload, values);
  std::shift_right(set.begin(), set.end(), 1);
  Memo& memo = set.front() = {.table = answers_->id(),
                              .workload = std::string(workload),
                              .problem = std::move(values),
                              .words = {},
                              .choice = &choice};
  for (const Term& term : problem) memo.words.emplace_back(term.word);
  return choice;
}

}  // namespace teamtune
