#include <fmt/format.h>

#include <algorithm>
#include <ostream>
#include <teamtune/escape.hpp>
#include <teamtune/report.hpp>
#include <unordered_set>

#include "measure/interference.hpp"
#include "measure/verdict.hpp"
#include "series.hpp"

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

std::string confirmed_time(const ProblemRecord& record, const Settings& config) {
  const auto finalist = finalist_index(record.confirmation, config);
  return finalist ? fmt::format("{:.7g}", Contest(record.confirmation).seconds(*finalist)) : "";
}

// A finalist's newer facts replace those of the first pass.
Settings facts_of(const ProblemRecord& record, const Measurement& measurement) {
  Settings facts = measurement.facts;
  if (const Measurement* finalist = plots::finalist_of(record, measurement.config)) facts.update(finalist->facts);
  return facts;
}

}  // namespace

void write_csv(std::ostream& out, const std::vector<ReportedRun>& runs) {
  Columns problems;
  Columns configs;
  Columns facts;
  for (const ReportedRun& run : runs) {
    for (const ProblemRecord& record : run.journal->problems()) {
      problems.include(record.id.problem);
      for (const Measurement& measurement : record.measurements()) {
        configs.include(measurement.config);
        facts.include(facts_of(record, measurement));
      }
    }
  }
  out << "run,machine,hardware,workload" << problems.header("problem_") << configs.header("config_")
      << ",status,reason,is_default,outcome,samples,seconds,confirmed_seconds,bytes,flops" << facts.header("fact_")
      << '\n';
  for (const ReportedRun& run : runs) {
    for (const ProblemRecord& record : run.journal->problems()) {
      const auto entry = make_entry(*run.journal, record);
      const std::string problem = fmt::format("{},{},{},{}{}", csv_field(run.name), csv_field(record.id.machine),
                                              csv_field(plots::hardware_name(run.journal->machine(record.id.machine))),
                                              csv_field(record.id.workload), problems.cells(record.id.problem));
      for (const Measurement& measurement : record.measurements()) {
        const Settings& config = measurement.config;
        out << fmt::format("{}{},{},{},{:d},{},{},{},{},{},{}{}\n", problem, configs.cells(config),
                           to_string(measurement.status),
                           measurement.reason.empty() ? "" : csv_field(measurement.reason),
                           config == record.default_config, outcome_of(config, entry), measurement.seconds.size(),
                           first_pass_time(measurement), confirmed_time(record, config), record.work.bytes,
                           record.work.flops, facts.cells(facts_of(record, measurement)));
      }
    }
  }
}

}  // namespace teamtune
