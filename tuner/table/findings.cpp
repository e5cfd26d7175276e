#include "table/findings.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <set>
#include <tuple>

#include "journal/machine.hpp"
#include "journal/roles.hpp"
#include "support/escape.hpp"
#include "support/text.hpp"
#include "support/wording.hpp"

namespace teamtune {
namespace {

// The configs of one workload that failed in one way.
struct FailedConfigs {
  const ProblemRecord* example = nullptr;
  std::size_t count = 0;
  std::set<std::string> values;
};

// The first axis on which the configs with this status have values that no correct config has. Empty if there is none.
std::string telling_axis(const ProblemRecord& record, Status status) {
  const auto& all = record.measurements();
  if (std::ranges::count(all, Status::ok, &Measurement::status) == 0) return {};
  for (const auto& [axis, first] : std::ranges::find(all, status, &Measurement::status)->config) {
    std::map<Status, std::set<std::string>> values;
    for (const Measurement& measurement : all) values[measurement.status].insert(measurement.config.text_or(axis, ""));
    const auto is_shared = [&](const std::string& value) {
      return value.empty() || values[Status::ok].contains(value);
    };
    if (std::ranges::none_of(values[status], is_shared)) return axis;
  }
  return {};
}

// Where the default passes, an exchange's variants differ from it only in which of the library's calls they make.
std::string library_at_fault(const MeasuredProblem& problem, const std::string& axis) {
  const Measurement* untuned = problem.record->find(problem.record->default_config);
  const bool blames_library = has_world(problem.machine->facts) && !axis.empty() &&
                              axis == roles_of(*problem.record).group_axis && untuned != nullptr &&
                              untuned->status == Status::ok;
  return blames_library ? problem.machine->facts.text_or("mpi", "") : "";
}

const char* what_happened(Status status) {
  if (status == Status::wrong) return "gave wrong results";
  return status == Status::crashed ? "crashed" : "ran out of time";
}

std::string what_was_compared(const ProgramGain& proof) {
  if (proof.compared == "nothing") return "with no results or files to compare";
  if (proof.compared == "kernels") return "with no results or files to compare, so only the kernels were checked";
  return "with the same " + proof.compared;
}

}  // namespace

double gain_of(const std::optional<Entry>& entry) {
  return entry && entry->finding == Finding::gain && entry->speedup ? entry->speedup->value : 1;
}

Settings changes_from(const Settings& baseline, const Settings& config) {
  Settings changes;
  for (const auto& [axis, value] : config) {
    if (const Value* before = baseline.find(axis); before == nullptr || *before != value) changes.set(axis, value);
  }
  return changes;
}

std::string program_sentence(const ProgramGain& gain) {
  const std::string start = printable(gain.command) + ": " + format_seconds(gain.default_seconds);
  if (!gain.speedup) return start + ", 1x: the table changes nothing in it";
  return fmt::format("{} -> {}, {:.2f}x ({}), {}", start, format_seconds(gain.seconds), gain.speedup->value,
                     format_interval(gain.speedup->low, gain.speedup->high, 2), what_was_compared(gain));
}

std::string program_sentence(const ProgramProof& proof) {
  return program_sentence(
      ProgramGain{.command = proof.command,
                  .compared = proof.compared,
                  .default_seconds = proof.default_time(),
                  .seconds = proof.time(),
                  .speedup = proof.winners.empty() ? std::nullopt : std::optional(proof.speedup().interval())});
}

std::string missed_gain(const Entry& entry) {
  const auto changes = [&](const Settings& config) { return changes_from(entry.default_config, config).text(); };
  if (const auto& winner = entry.left_out)
    return printable(fmt::format("{}: {} is left out: {}", entry.id.text(), changes(winner->config), winner->reason));
  if (!entry.withheld) return {};
  const Ratio& gain = entry.withheld->speedup;
  return printable(fmt::format("{}: {} would gain {}{:.2f}x ({}), {}", entry.id.text(), changes(entry.withheld->config),
                               entry.best.config == entry.default_config ? "" : "another ", gain.value,
                               format_interval(gain.low, gain.high, 2), entry.withheld->needs));
}

std::vector<Failure> failures_of(const std::vector<MeasuredProblem>& problems) {
  // A status, the library at fault and the telling axis.
  using Pattern = std::tuple<Status, std::string, std::string>;
  std::map<std::pair<Pattern, std::string>, FailedConfigs> by_workload;
  for (const MeasuredProblem& problem : problems) {
    const auto& all = problem.record->measurements();
    for (const Status status : {Status::wrong, Status::crashed, Status::timeout}) {
      if (std::ranges::count(all, status, &Measurement::status) == 0) continue;
      const std::string axis = telling_axis(*problem.record, status);
      FailedConfigs& failed =
          by_workload[{{status, library_at_fault(problem, axis), axis}, problem.record->id.workload}];
      if (failed.example == nullptr) failed.example = problem.record;
      for (const Measurement& measurement : all) {
        if (measurement.status != status) continue;
        ++failed.count;
        failed.values.insert(measurement.config.text_or(axis, ""));
      }
    }
  }

  std::map<std::pair<Pattern, std::set<std::string>>, std::vector<const FailedConfigs*>> alike;
  for (const auto& [key, failed] : by_workload) alike[{key.first, failed.values}].push_back(&failed);
  std::vector<Failure> failures;
  for (const auto& [key, group] : alike) {
    const auto& [status, library, axis] = key.first;
    std::vector<std::string> workloads;
    std::size_t count = 0;
    for (const FailedConfigs* failed : group) {
      workloads.push_back(failed->example->id.workload);
      count += failed->count;
    }
    const std::string with =
        axis.empty() ? "" : fmt::format(" with {}={}", axis, in_a_list({key.second.begin(), key.second.end()}, "or"));
    const std::string sentence = library.empty()
                                     ? fmt::format("{} of {}{} {}, and cannot win.", counted(count, "config"),
                                                   in_a_list(workloads), with, what_happened(status))
                                     : fmt::format("{} {} in {}{}; those configs cannot win.", library,
                                                   what_happened(status), in_a_list(workloads), with);
    failures.push_back({.sentence = printable(sentence), .example = group.front()->example});
  }
  return failures;
}

}  // namespace teamtune
