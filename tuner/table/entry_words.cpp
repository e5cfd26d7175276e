#include "table/entry_words.hpp"

#include <fmt/format.h>

#include "journal/environment.hpp"
#include "journal/machine.hpp"
#include "journal/roles.hpp"
#include "support/text.hpp"
#include "table/findings.hpp"

namespace teamtune {

std::string device_text(const Settings& machine) {
  return fmt::format("{} on {}", machine.text_or("backend", "?"), machine.text_or("gpu", machine.text_or("cpu", "?")));
}

std::string conditions_text(const Settings& machine) {
  if (machine.empty()) return "an unknown machine";
  if (machine.text_or("backend", "") == "any") return "commands on " + machine.text_or("cpu", "?");
  std::string text = device_text(machine);
  // A GPU's threads follow from its model.
  if (const std::string threads = machine.text_or("threads", ""); !threads.empty() && machine.find("gpu") == nullptr)
    text += fmt::format(", {} thread{}", threads, threads == "1" ? "" : "s");
  if (has_world(machine)) text += ", " + machine.text_or("mpi", "?");
  if (const int nodes = spread_of(machine).nodes; nodes > 1) text += fmt::format(", {} nodes", nodes);
  for (const char* fact : {environment_fact, mpi_environment_fact}) {
    if (const Value* variables = machine.find(fact)) text += ", " + variables->text();
  }
  return text;
}

std::string problem_text(const TableRow& entry) {
  return ProblemId{.machine = {}, .workload = entry.workload, .problem = entry.problem}.text();
}

std::string winner_text(const TableRow& entry) {
  if (entry.best == entry.default_config) return "the default";
  const Settings changes = changes_from(entry.default_config, entry.best);
  return (changes.empty() ? entry.best : changes).text();
}

std::string setup_text(const Settings& facts) {
  const double seconds = facts.number_or(setup_fact, 0);
  return seconds > 0 ? "needs a set-up of " + format_seconds(seconds) : "";
}

}  // namespace teamtune
