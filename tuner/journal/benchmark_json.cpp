#include "journal/benchmark_json.hpp"

#include <fmt/compile.h>
#include <fmt/format.h>

#include <algorithm>
#include <ostream>

#include "journal/proof.hpp"
#include "measure/verdict.hpp"
#include "support/json.hpp"

namespace teamtune {
namespace {

std::string name_parts(const Settings& settings) {
  std::string text;
  for (const auto& [name, value] : settings) text.append(1, '/').append(name).append(1, ':').append(value.text());
  return text;
}

// Rows are printed directly, because a large journal has millions.
class RowWriter {
 public:
  explicit RowWriter(std::ostream& out) : out_(out) {}

  void begin_problem(const ProblemRecord& record) {
    problem_ = fmt::format(R"("threads":1,"time_unit":"ns","machine":{},"problem_name":{},)", dump(record.id.machine),
                           dump(problem_name(record.id.workload, record.planned.value_or(record.id.problem))));
    work_ = record.work;
  }

  void write(const std::string& name, const Measurement& measurement, bool is_finalist) {
    std::string quoted;
    append_quoted(quoted, name + "/manual_time");
    const std::string head = fmt::format(
        FMT_COMPILE(
            R"({{"name":{},"family_index":{},"per_family_instance_index":0,"run_name":{},"run_type":"iteration",)"
            R"("repetitions":{},{}{})"),
        quoted, families_++, quoted, std::max<std::size_t>(1, measurement.seconds.size()), problem_,
        is_finalist ? "" : R"("rough":true,)");
    if (measurement.status != Status::ok) {
      row(head,
          fmt::format(
              R"("repetition_index":0,"error_occurred":true,"error_message":{},"iterations":0,"real_time":0,"cpu_time":0)",
              dump(fmt::format("{}: {}", to_string(measurement.status), measurement.reason))));
      return;
    }
    fmt::memory_buffer tail;
    const fmt::appender end(tail);
    for (std::size_t i = 0; i < measurement.seconds.size(); ++i) {
      const double seconds = measurement.seconds[i];
      tail.clear();
      fmt::format_to(end, FMT_COMPILE(R"("repetition_index":{},"iterations":{},"real_time":{},"cpu_time":{})"), i,
                     measurement.batch, seconds * 1e9, seconds * 1e9);
      if (work_.bytes > 0 && seconds > 0)
        fmt::format_to(end, FMT_COMPILE(R"(,"bytes_per_second":{})"), work_.bytes / seconds);
      if (work_.flops > 0 && seconds > 0)
        fmt::format_to(end, FMT_COMPILE(R"(,"flops_per_second":{})"), work_.flops / seconds);
      row(head, {tail.data(), tail.size()});
    }
  }

 private:
  void row(const std::string& head, std::string_view tail) {
    out_ << std::exchange(separator_, ",\n") << head << tail << '}';
  }

  std::ostream& out_;
  const char* separator_ = "\n";
  std::size_t families_ = 0;
  std::string problem_;
  Work work_;
};

// What an application gets. After `check` that is the table's winner, even when it has since failed or been beaten.
std::optional<Measurement> chosen_config(const ProblemRecord& record) {
  const Confirmation& finalists = record.confirmation;
  if (!record.incumbent) {
    if (finalists.empty()) return std::nullopt;
    const Verdict verdict = decide(record);
    const bool is_kept = why_left_out(record, finalists[verdict.best].config).empty();
    return finalists[is_kept ? verdict.best : verdict.default_index.value_or(verdict.best)];
  }
  if (const auto found = finalist_index(finalists, *record.incumbent)) return finalists[*found];
  const Measurement* measured = record.find(*record.incumbent);
  if (measured != nullptr && measured->status != Status::ok) return *measured;
  if (measured != nullptr || record.finished.empty()) return std::nullopt;
  return Measurement{.config = *record.incumbent,
                     .status = Status::skipped,
                     .reason = "the workload no longer has the table's winner"};
}

void write_problem(RowWriter& rows, const std::string& prefix, const ProblemRecord& record) {
  const Confirmation& finalists = record.confirmation;
  rows.begin_problem(record);
  for (const Measurement& measurement : record.measurements()) {
    if (measurement.status == Status::skipped) continue;
    const auto finalist = finalist_index(finalists, measurement.config);
    rows.write(prefix + name_parts(measurement.config), finalist ? finalists[*finalist] : measurement,
               finalist.has_value());
  }
  // Under a name that stays the same when another config wins.
  if (const auto chosen = chosen_config(record)) rows.write(prefix + "/best", *chosen, true);
}

}  // namespace

std::string problem_name(const std::string& workload, const Settings& problem) {
  return workload + name_parts(problem);
}

void write_benchmark_json(std::ostream& out, const Journal& journal) {
  Json context{{"date", journal.started()}, {"executable", "teamtune"}, {"teamtune_machines", Json::array()}};
  for (const Machine& machine : journal.machines()) context["teamtune_machines"].push_back(encode(machine));
  out << "{\n\"context\": " << dump(context, 1) << ",\n\"benchmarks\": [";

  // A problem that was measured on several machines gets a name for each, or tools would pool them.
  std::unordered_map<std::string, int> machines_per_name;
  for (const ProblemRecord& record : journal.problems())
    ++machines_per_name[problem_name(record.id.workload, record.id.problem)];
  RowWriter rows(out);
  for (const ProblemRecord& record : journal.problems()) {
    std::string prefix = problem_name(record.id.workload, record.id.problem);
    if (machines_per_name[prefix] > 1) prefix += "/machine:" + record.id.machine;
    write_problem(rows, prefix, record);
  }
  out << "\n]\n}\n";
}

}  // namespace teamtune
