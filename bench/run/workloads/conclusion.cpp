#include "run/workloads/conclusion.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "output/entry_statuses.hpp"
#include "output/next_command.hpp"
#include "output/summary.hpp"
#include "run/plan/table_entries.hpp"

namespace teamtune {
namespace {

std::vector<StatusLine> status_lines(const Plan& plan, const Journal& journal) {
  std::vector<StatusLine> lines;
  for (const Task& task : plan.tasks()) {
    lines.push_back({.word = "unknown", .text = task.id_on({}).text() + ": it was not measured"});
    for (const std::string& id : journal.machines_of_last_command()) {
      const Machine& machine = journal.machine(id);
      if (const ProblemRecord* record = journal.find_planned(task.id_on(id)))
        lines.back() = status_line(entry_for(*task.job, *record, machine), *record, machine, plan.request.threshold);
    }
  }
  return lines;
}

}  // namespace

std::vector<const ProblemRecord*> planned_records(const Plan& plan, const Journal& journal) {
  std::vector<const ProblemRecord*> records;
  for (const Task& task : plan.tasks()) {
    for (const std::string& machine : journal.machines_of_last_command()) {
      if (const auto* record = journal.find_planned(task.id_on(machine))) records.push_back(record);
    }
  }
  return records;
}

Conclusion print_plan_summary(const Plan& plan, const Journal& journal) {
  const Request& request = plan.request;
  if (request.command == "check") {
    const int verdict = print_statuses(status_lines(plan, journal));
    // Under `gate`, the comparison decides, by the row that has the table's winner.
    return {.status = request.gated && verdict == 1 ? 0 : verdict};
  }
  const auto records = planned_records(plan, journal);
  fmt::print("{}", summarize(journal, records, request.details ? Detail::always : Detail::for_few_problems));
  const auto unanswered = std::ranges::count_if(records, [](const ProblemRecord* record) {
    return !record->abandoned.empty() || (record->confirmation.empty() && !record->finished.empty());
  });
  Conclusion conclusion{.next_command = next_for_workloads(request, request.out, journal, records)};
  if (unanswered == 0) return conclusion;
  conclusion.status = 3;
  conclusion.error = fmt::format("{} of {} problems have no correct config", unanswered, records.size());
  return conclusion;
}

}  // namespace teamtune
