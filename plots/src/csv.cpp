#include <fmt/format.h>

#include <algorithm>
#include <ostream>
#include <teamtune/report.hpp>
#include <unordered_set>

#include "hardware.hpp"
#include "measure/interference.hpp"
#include "measure/verdict.hpp"
#include "series.hpp"
#include "support/escape.hpp"

namespace teamtune {
namespace {

// The columns for one kind of settings: every name that any row has, in order of first use.
class Columns {
 public:
  void include(const Settings& settings) {
    for (const auto& [name, value] : settings) {
      if (known_.insert(name).second) names_.push_back(name);
    }
  }

  std::string header(const char* prefix) const {
    std::string text;
    for (const std::string& name : names_) text += ',' + csv_field(prefix + name);
    return text;
  }

  std::string cells(const Settings& settings) const {
    std::string text;
    for (const std::string& name : names_) {
      text += ',';
      if (const Value* value = settings.find(name))
        text += value->is_number() ? value->text() : csv_field(value->text());
    }
    return text;
  }

 private:
  std::vector<std::string> names_;
  std::unordered_set<std::string> known_;
};

const char* outcome_of(const Settings& config, const std::optional<Entry>& entry) {
  if (!entry) return "";
  return config == entry->best.config ? "best"
                                      : (std::ranges::count(entry->ties, config, &Timed::config) > 0 ? "tie" : "");
}

std::string first_pass_time(const Measurement& measurement) {
  return measurement.status == Status::ok ? fmt::format("{:.7g}", quiet_time(measurement.seconds)) : "";
}

// The confirmed time, and the speed-up over the default with its interval, for finalists.
std::pair<std::string, std::string> confirmed_cells(const ProblemRecord& record, const Settings& config) {
  const auto finalist = finalist_index(record.confirmation, config);
  if (!finalist) return {"", ",,"};
  const FinalistTimes finalist_times(record.confirmation);
  const auto baseline = finalist_index(record.confirmation, record.default_config);
  const Ratio gain = baseline ? finalist_times.gain(*finalist, *baseline) : Ratio{};
  return {fmt::format("{:.7g}", finalist_times.seconds(*finalist)),
          baseline ? fmt::format("{:.7g},{:.7g},{:.7g}", gain.value, gain.low, gain.high) : ",,"};
}

// A finalist's newer facts replace those of the first pass.
Settings facts_of(const ProblemRecord& record, const Measurement& measurement) {
  Settings facts = measurement.facts;
  if (const auto finalist = finalist_index(record.confirmation, measurement.config))
    facts.update(record.confirmation[*finalist].facts);
  return facts;
}

// Both files start with the key columns, which say which config a row is about, and can be joined on them.
struct Layout {
  explicit Layout(const std::vector<ReportedRun>& runs) {
    for (const ReportedRun& run : runs) {
      for (const ProblemRecord& record : run.journal->problems()) {
        records.emplace_back(&run, &record);
        problems.include(record.id.problem);
        for (const Measurement& measurement : record.measurements()) configs.include(measurement.config);
      }
    }
  }

  std::string key_header() const {
    return "run,machine,hardware,workload" + problems.header("problem_") + configs.header("config_");
  }

  std::string problem_cells(const ReportedRun& run, const ProblemId& id) const {
    return fmt::format("{},{},{},{}{}", csv_field(run.name), csv_field(id.machine),
                       csv_field(plots::hardware_name(run.journal->machine(id.machine))), csv_field(id.workload),
                       problems.cells(id.problem));
  }

  std::vector<std::pair<const ReportedRun*, const ProblemRecord*>> records;
  Columns problems;
  Columns configs;
};

// For each sample of a finalist, the process that took it, counted from 1.
std::vector<std::size_t> processes_of(const Measurement& finalist) {
  std::vector<std::size_t> processes;
  const auto rounds = finalist.facts.find(own_processes_fact) != nullptr
                          ? std::vector<std::size_t>(finalist.seconds.size(), 1)
                          : rounds_by_process(finalist);
  for (std::size_t i = 0; i < rounds.size(); ++i) processes.insert(processes.end(), rounds[i], i + 1);
  return processes;
}

}  // namespace

void write_csv(std::ostream& out, const std::vector<ReportedRun>& runs) {
  const Layout layout(runs);
  Columns facts;
  for (const auto& [run, record] : layout.records) {
    for (const Measurement& measurement : record->measurements()) facts.include(facts_of(*record, measurement));
  }
  out << layout.key_header() << ",status,reason,is_default,outcome,samples,seconds,confirmed_seconds,bytes,flops"
      << facts.header("fact_") << ",speedup,speedup_low,speedup_high\n";
  for (const auto& [run, record] : layout.records) {
    const auto entry = make_entry(*run->journal, *record);
    const std::string problem = layout.problem_cells(*run, record->id);
    for (const Measurement& measurement : record->measurements()) {
      const Settings& config = measurement.config;
      const auto [confirmed_seconds, speedup] = confirmed_cells(*record, config);
      out << fmt::format("{}{},{},{},{:d},{},{},{},{},{},{}{},{}\n", problem, layout.configs.cells(config),
                         to_string(measurement.status), measurement.reason.empty() ? "" : csv_field(measurement.reason),
                         config == record->default_config, outcome_of(config, entry), measurement.seconds.size(),
                         first_pass_time(measurement), confirmed_seconds, record->work.bytes, record->work.flops,
                         facts.cells(facts_of(*record, measurement)), speedup);
    }
  }
}

void write_samples_csv(std::ostream& out, const std::vector<ReportedRun>& runs) {
  const Layout layout(runs);
  out << layout.key_header() << ",stage,process,sample,launches,seconds\n";
  for (const auto& [run, record] : layout.records) {
    const std::string problem = layout.problem_cells(*run, record->id);
    const auto write = [&](const Measurement& measured, const char* stage, const std::vector<std::size_t>& processes) {
      const std::string config = layout.configs.cells(measured.config);
      for (std::size_t i = 0; i < measured.seconds.size(); ++i) {
        out << fmt::format("{}{},{},{},{},{},{}\n", problem, config, stage,
                           processes.empty() ? "" : std::to_string(processes[i]), i + 1, measured.batch,
                           measured.seconds[i]);
      }
    };
    for (const Measurement& measurement : record->measurements()) write(measurement, "first_pass", {});
    for (const Measurement& finalist : record->confirmation) write(finalist, "confirmation", processes_of(finalist));
  }
}

}  // namespace teamtune
