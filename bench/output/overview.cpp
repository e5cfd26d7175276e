#include "output/overview.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <span>

#include "journal/machine.hpp"
#include "measure/finalist_times.hpp"
#include "output/missed_gains.hpp"
#include "support/escape.hpp"
#include "support/text.hpp"
#include "support/wording.hpp"
#include "table/entry_words.hpp"
#include "table/findings.hpp"

namespace teamtune {
namespace {

// So that the end of a run fits on one screen.
constexpr std::size_t most_rows = 16;

using Cells = std::array<std::string, 6>;

Cells overview_cells(const Entry& entry) {
  Cells cells{"-",
              "",
              entry.default_seconds ? format_seconds(*entry.default_seconds) : "fails",
              format_seconds(entry.best.seconds),
              printable(entry.id.text()),
              printable(changes_from(entry.default_config, entry.best.config).text())};
  if (const std::string setup = setup_text(entry.best.facts); !setup.empty()) cells[5] += "  [" + setup + ']';
  if (entry.finding == Finding::undecided) {
    cells[0] = "undecided";
  } else if (entry.best.config == entry.default_config) {
    cells[0] = "1x";
  } else if (entry.speedup) {
    cells[0] = fmt::format("{:.2f}x", entry.speedup->value);
    cells[1] = format_interval(entry.speedup->low, entry.speedup->high, 2);
  }
  return cells;
}

std::string gain_table(std::span<const Entry> entries) {
  std::vector<Cells> rows{{"Speed-up", "95% interval", "Default", "Best", "Problem", "What to change"}};
  std::ranges::transform(entries, std::back_inserter(rows), overview_cells);
  // A longer name pushes only its own row out of line.
  constexpr std::size_t widest = 80;
  std::array<std::size_t, 5> widths{};
  for (const Cells& row : rows) {
    for (std::size_t i = 0; i < widths.size(); ++i) {
      if (row[i].size() <= widest) widths[i] = std::max(widths[i], row[i].size());
    }
  }
  std::string text;
  for (const Cells& row : rows) {
    text += fmt::format("{:>{}}  {:>{}}  {:>{}}  {:>{}}  {:<{}}  {}", row[0], widths[0], row[1], widths[1], row[2],
                        widths[2], row[3], widths[3], row[4], widths[4], row[5]);
    text.erase(text.find_last_not_of(' ') + 1);
    text += '\n';
  }
  return text;
}

// As in "No gain: 5 other problems, of halo and bcast."
std::string folded(std::span<const Entry> entries, Finding finding, const char* words, const char* thing) {
  std::vector<std::string> workloads;
  std::size_t count = 0;
  for (const Entry& entry : entries) {
    if (entry.finding != finding) continue;
    ++count;
    if (std::ranges::count(workloads, entry.id.workload) == 0) workloads.push_back(entry.id.workload);
  }
  if (count == 0) return {};
  return fmt::format("{}: {}, of {}.\n", words, counted(count, thing), printable(in_a_list(workloads, "and", 5)));
}

std::string gains(std::vector<Entry> entries) {
  std::ranges::stable_sort(entries, std::greater<>(), [](const Entry& entry) { return gain_of(entry); });
  const std::size_t gaining = std::ranges::count(entries, Finding::gain, &Entry::finding);
  const std::size_t shown = entries.size() <= most_rows ? entries.size() : std::min(gaining, most_rows);
  const char* thing = shown > 0 ? "other problem" : "problem";
  const auto rest = std::span(entries).subspan(shown);
  return (shown > 0 ? gain_table(std::span(entries).first(shown)) + '\n' : "") +
         folded(rest, Finding::gain, "Smaller gains", thing) +
         folded(rest, Finding::no_gain, "No gain over the default", thing) +
         folded(rest, Finding::undecided, "Undecided, so the default stays", thing);
}

std::string general_caveats(const std::vector<const ProblemRecord*>& records, const std::vector<Entry>& entries) {
  std::string text;
  if (const auto cut = std::ranges::count_if(
          records, [](const auto* record) { return record->finished.empty() && record->abandoned.empty(); });
      cut > 0)
    text += fmt::format("note: the search was cut short for {}; the same command goes on with it\n",
                        counted(cut, "problem"));
  if (const auto busy = std::ranges::count(entries, true, &Entry::was_busy); busy > 0) {
    text +=
        fmt::format("note: the machine was busy with other work during {}; their most disturbed samples are left out\n",
                    counted(busy, "problem"));
  }
  return text + "note: --details prints each problem's configs, rates and break-even\n";
}

std::string too_few_processes(const std::vector<Entry>& entries) {
  const auto found = std::ranges::find_if(entries, [](const Entry& entry) {
    return entry.finding != Finding::no_gain && entry.speedup && entry.processes < processes_for_interval;
  });
  if (found == entries.end()) return {};
  return fmt::format("note: some intervals come from under three processes, so another run may fall outside them; {}\n",
                     is_quick(found->machine.facts) ? "without --quick, winners are confirmed in fresh ones"
                                                    : "the same command adds another");
}

std::string algorithm_caveat(const std::vector<Entry>& entries) {
  const auto has_algorithm = [](const Entry& entry) {
    return entry.id.problem.find("ranks") != nullptr && entry.best.config.find("variant") != nullptr &&
           entry.best.config.find("algorithm") != nullptr;
  };
  if (std::ranges::none_of(entries, has_algorithm)) return {};
  return "note: algorithms were checked on plain data only, so force none by a variable; run and export --mpi-rules "
         "check them in every form, and load them\n";
}

}  // namespace

std::string overview(const Journal& journal, const std::vector<const ProblemRecord*>& records,
                     const std::vector<Entry>& entries, bool stands_alone) {
  std::vector<MeasuredProblem> problems;
  problems.reserve(records.size());
  for (const ProblemRecord* record : records)
    problems.push_back({.record = record, .machine = &journal.machine(record->id.machine)});
  std::string text = records.size() > 1 ? gains(entries) : "";
  text += missed_gains(entries, !stands_alone);
  for (const Failure& failure : failures_of(problems)) text += failure.sentence + '\n';
  return text + (stands_alone ? general_caveats(records, entries) : "") + too_few_processes(entries) +
         algorithm_caveat(entries);
}

}  // namespace teamtune
