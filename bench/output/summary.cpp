#include "output/summary.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cmath>

#include "journal/environment.hpp"
#include "journal/failures.hpp"
#include "journal/machine.hpp"
#include "journal/roles.hpp"
#include "measure/finalist_times.hpp"
#include "output/overview.hpp"
#include "runtime/measure/site_plan.hpp"
#include "support/escape.hpp"
#include "support/text.hpp"
#include "support/wording.hpp"
#include "table/ceiling.hpp"
#include "table/table.hpp"

namespace teamtune {
namespace {

std::string device_line(const Machine& machine) {
  const Settings& facts = machine.facts;
  const std::string device = facts.find("gpu") != nullptr ? facts.text_or("gpu", "")
                                                          : fmt::format("{}, threads: {}", facts.text_or("cpu", "?"),
                                                                        facts.text_or("threads", "?"));
  const char* quick = is_quick(facts) ? "; quick" : "";
  if (facts.text_or(site_fact, "") == tuned_in_command) return fmt::format("Whole runs on {}{}\n", device, quick);
  return fmt::format("{} on {}; Kokkos {}; {} cache{}\n", facts.text_or("backend", "?"), device,
                     facts.text_or("kokkos", "?"), facts.text_or("cache", "?"), quick);
}

// Kernels and exchanges have a machine record each, though they ran on one machine.
bool only_adds_ranks(const Machine& machine, const Machine& earlier) {
  const auto agrees = [&](const char* fact) {
    return machine.facts.text_or(fact, "") == earlier.facts.text_or(fact, "");
  };
  return has_world(machine.facts) &&
         std::ranges::all_of(std::array{"cpu", "gpu", "backend", "kokkos", "cache", "sampling", site_fact}, agrees);
}

std::string describe(const Machine& machine, bool with_device) {
  const Settings& facts = machine.facts;
  std::string text = with_device ? device_line(machine) : "";
  if (has_world(facts)) {
    const std::string layout =
        fmt::format(" on {} node(s); buffers {}", facts.text_or("nodes", "?"), facts.text_or("mpi_buffers", "?"));
    text += fmt::format(
        "{}; {} ranks{}{}\n", facts.text_or("mpi", "?"), facts.text_or("ranks", "?"), is_for_sites(facts) ? "" : layout,
        with_device || facts.find("gpu") != nullptr ? "" : "; threads a rank: " + facts.text_or("threads", "?"));
  }
  for (const char* fact : {environment_fact, mpi_environment_fact}) {
    if (const Value* variables = facts.find(fact)) text += fmt::format("with {}\n", printable(variables->text()));
  }
  for (const std::string& warning : machine.warnings) text += fmt::format("note: {}\n", warning);
  return text;
}

std::string timing(const char* label, double seconds, const Work& work, const Settings& config) {
  std::string text = fmt::format("  {:<8} {:>8}", label, format_seconds(seconds));
  if (work.bytes > 0) text += fmt::format(" {:>7} GB/s", format_giga(work.bytes / seconds));
  if (work.flops > 0) text += fmt::format(" {:>7} GFLOP/s", format_giga(work.flops / seconds));
  return fmt::format("{}  {}\n", text, config.text());
}

std::string with_interval(const Ratio& gain, const Entry& entry) {
  return fmt::format("{:.2f}x, 95% interval {} {}", gain.value, format_interval(gain.low, gain.high, 2),
                     scope_of_interval(entry.processes));
}

std::string verdict_line(const ProblemRecord& record, const Entry& entry, const Ceiling* ceiling) {
  std::string text = "none to give";
  if (entry.left_out) {
    text = "1x: its winner is left out";
  } else if (entry.finding == Finding::undecided) {
    text = entry.contender ? "undecided: too noisy to tell" : "undecided: nothing has beaten the default so far";
  } else if (entry.best.config == entry.default_config) {
    const bool has_rivals = std::ranges::count(record.measurements(), Status::ok, &Measurement::status) > 1;
    text = has_rivals ? "1x: nothing really beats the default" : "1x: only the default has a time";
    if (entry.withheld) text = "1x: only a config that is not open beats the default";
  } else if (entry.speedup) {
    text = with_interval(*entry.speedup, entry);
  }
  if (!entry.ties.empty()) text += fmt::format("; {} tied", entry.ties.size());
  if (ceiling != nullptr && entry.id.workload != ceiling->workload) {
    text += fmt::format("; {:.0f}% of {} bandwidth",
                        100 * entry.work.bytes / entry.best.seconds / ceiling->bytes_per_second, ceiling->workload);
  }
  return text;
}

std::string caveats(const ProblemRecord& record) {
  if (record.finished.empty()) return "  the search was cut short; the same command goes on with it\n";
  const auto& all = record.measurements();
  const auto skipped = std::ranges::find(all, Status::skipped, &Measurement::status);
  if (skipped == all.end() || std::ranges::count(all, Status::ok, &Measurement::status) > 1) return {};
  return fmt::format("  skipped, for one: {}\n", skipped->reason);
}

std::string doubts(const Entry& entry) {
  std::string text;
  if (entry.contender) {
    text += fmt::format("  the default is kept until a further run here settles it; {} measured {}\n",
                        entry.contender->config.text(), with_interval(entry.contender->speedup, entry));
  }
  if (entry.was_busy) text += "  the machine was busy: these times leave out the samples that it disturbed most\n";
  if (entry.best.facts.find(crashes_fact) != nullptr)
    text += "  a worker crashed once on the best config, which then passed; the journal has the cause\n";
  return text;
}

std::string tolerance_line(const Settings& facts) {
  const Value* relative = facts.find(relative_tolerance_fact);
  if (relative == nullptr) return {};
  const double moves = facts.number_or(repeat_difference_fact, 0);
  const double amount = facts.number_or(absolute_tolerance_fact, 0);
  return fmt::format("  tolerance {:.2g} of each value{}; its own policy repeats {}\n", relative->number(),
                     amount > 0 ? fmt::format(", plus {:.2g}", amount) : "",
                     moves > 0 ? fmt::format("to within {:.2g}", moves) : "exactly");
}

std::string wrong_line(const ProblemRecord& record) {
  const auto wrong = std::ranges::find(record.measurements(), Status::wrong, &Measurement::status);
  if (wrong == record.measurements().end() || wrong->config == record.default_config) return {};
  return fmt::format("  wrong, for one: {}: {}\n", printable(wrong->config.text()), printable(wrong->reason));
}

std::string whole_run_lines(const ProblemRecord& record, const Entry& entry) {
  return fmt::format("{}  run it as: {}\n",
                     is_unverified(entry.best.facts)
                         ? "  unverified: no --result-from said which of the program's numbers are its results\n"
                         : "",
                     cpp_of(record, entry.best));
}

std::string setup_line(const Timed& best) {
  if (!best.break_even) return {};
  return fmt::format("  its set-up takes {}, and {}\n", format_seconds(best.facts.number_or(setup_fact, 0)),
                     std::isinf(*best.break_even)
                         ? "it is not shown to beat the fastest config without one"
                         : fmt::format("has paid for itself by launch {:.0f}", *best.break_even));
}

std::string group_lines(const Entry& entry, const Roles& roles) {
  if (entry.variants.empty()) return setup_line(entry.best);
  std::string text;
  if (entry.break_even_is_undecided()) {
    text += "  break-even undecided: too noisy to tell; the same command measures again\n";
  } else if (const auto repeats = entry.break_even()) {
    const auto first = std::ranges::find(entry.variants, repeats, &Timed::break_even);
    text += std::isinf(*repeats) ? "  break-even never: no variant with a set-up really beats the fastest without one\n"
                                 : fmt::format("  first to break even: {} has paid for its set-up by repeat {:.0f}\n",
                                               first->config.text_or(roles.group_axis, ""), *repeats);
  }
  const auto blocking = std::ranges::find(entry.variants, entry.default_config, &Timed::config);
  if (entry.best.facts.find("hidden_share") != nullptr && blocking != entry.variants.end()) {
    const auto& most = *std::ranges::max_element(
        entry.variants, {}, [](const Timed& variant) { return variant.facts.number_or("hidden_share", 0); });
    const auto percent = [](const Timed& variant) {
      return std::lround(100 * variant.facts.number_or("hidden_share", 0));
    };
    text += fmt::format("  communication hidden: {}% by the default, {}% by the best, at most {}%\n",
                        percent(*blocking), percent(entry.best), percent(most));
  }
  return text;
}

std::string describe(const Journal& journal, const ProblemRecord& record, const std::optional<Entry>& entry,
                     const Ceiling* ceiling) {
  std::string text = fmt::format("\n{}\n", printable(record.id.text()));
  const bool is_site = is_for_sites(journal.machine(record.id.machine).facts);
  if (!record.abandoned.empty())
    return text + fmt::format("  {}: {}\n", is_site ? "not tuned" : "could not be set up", printable(record.abandoned));
  const Measurement* fallback = record.find(record.default_config);
  if (entry && entry->default_seconds) {
    text += timing("default", *entry->default_seconds, record.work, record.default_config);
  } else if (fallback != nullptr && fallback->status != Status::ok) {
    text += fmt::format("  default  {}: {}\n", to_string(fallback->status), fallback->reason);
  }
  if (!entry)
    return text + fmt::format("  {}; configs: {}\n", why_no_entry(record), status_counts(record)) + wrong_line(record) +
           caveats(record);
  text += timing("best", entry->best.seconds, record.work, entry->best.config);
  return text +
         fmt::format("  speed-up {}; configs: {}\n", verdict_line(record, *entry, ceiling), status_counts(record)) +
         (is_site ? tolerance_line(entry->best.facts) : "") + wrong_line(record) +
         (record.id.problem.find(command_axis_name) != nullptr ? whole_run_lines(record, *entry) : "") +
         caveats(record) + doubts(*entry) + group_lines(*entry, roles_of(record));
}

// What a row of the overview could not say.
bool needs_explaining(const std::optional<Entry>& entry) {
  return !entry || !entry->speedup || entry->best.facts.find(crashes_fact) != nullptr;
}

}  // namespace

std::string summarize(const Journal& journal, const std::vector<const ProblemRecord*>& records, Detail detail) {
  constexpr std::size_t few_problems = 4;
  const bool explains_all = detail == Detail::always || records.size() <= few_problems;
  std::string text;
  std::vector<Entry> entries;
  const Machine* previous = nullptr;
  for (const Machine& machine : journal.machines()) {
    const auto is_here = [&](const ProblemRecord* record) { return record->id.machine == machine.id; };
    if (std::ranges::none_of(records, is_here)) continue;
    text += describe(machine, previous == nullptr || !only_adds_ranks(machine, *previous));
    previous = &machine;
    const std::vector<Ceiling> ceilings = ceilings_of(journal, machine.id);
    std::string problems;
    for (const ProblemRecord* record : records) {
      if (!is_here(record)) continue;
      auto entry = make_entry(journal, *record);
      if (explains_all || needs_explaining(entry))
        problems += describe(journal, *record, entry, ceiling_for(ceilings, record->work.bytes));
      if (entry) entries.push_back(std::move(*entry));
    }
    if (!problems.empty()) text += problems + '\n';
  }
  if (!text.empty() && !text.ends_with("\n\n")) text += '\n';
  return text + overview(journal, records, entries, !explains_all);
}

}  // namespace teamtune
