#include <ostream>
#include <teamtune/detail/json.hpp>
#include <teamtune/table.hpp>
#include <teamtune/verdict.hpp>

namespace teamtune {
namespace {

Timed timed(const Measurement& finalist) {
  return {.config = finalist.config, .seconds = typical(finalist.seconds), .facts = finalist.facts};
}

Json encode_entry(const Entry& entry) {
  Json json{{"workload", entry.id.workload},
            {"problem", encode(entry.id.problem)},
            {"machine", encode(entry.machine)},
            {"best", encode(entry.best.config)},
            {"seconds", entry.best.seconds},
            {"facts", encode(entry.best.facts)},
            {"default", encode(entry.default_config)},
            {"default_seconds", nullptr},
            {"speedup", nullptr},
            {"speedup_interval", nullptr},
            {"ties", Json::array()},
            {"rounds", entry.rounds},
            {"bytes", encode(entry.work.bytes)},
            {"flops", encode(entry.work.flops)}};
  if (entry.default_seconds && entry.speedup) {
    json["default_seconds"] = *entry.default_seconds;
    json["speedup"] = entry.speedup->value;
    json["speedup_interval"] = {entry.speedup->low, entry.speedup->high};
  }
  for (const Timed& tie : entry.ties)
    json["ties"].push_back({{"config", encode(tie.config)}, {"seconds", tie.seconds}});
  return json;
}

}  // namespace

std::optional<Entry> make_entry(const Journal& journal, const ProblemRecord& record) {
  const Confirmation& finalists = record.confirmation;
  if (finalists.empty()) return std::nullopt;
  const Verdict verdict = decide(finalists, record.default_config);
  Entry entry{.id = record.id,
              .machine = journal.machine(record.id.machine),
              .work = record.work,
              .best = timed(finalists[verdict.best]),
              .ties = {},
              .default_config = record.default_config,
              .default_seconds = {},
              .speedup = verdict.speedup,
              .rounds = finalists.front().seconds.size()};
  if (verdict.default_index) entry.default_seconds = typical(finalists[*verdict.default_index].seconds);
  for (const std::size_t tie : verdict.ties) entry.ties.push_back(timed(finalists[tie]));
  return entry;
}

void write_table(std::ostream& out, const Journal& journal) {
  Json table{{"format", "teamtune-table"}, {"version", table_version}, {"entries", Json::array()}};
  for (const ProblemRecord& record : journal.problems()) {
    if (const auto entry = make_entry(journal, record)) table["entries"].push_back(encode_entry(*entry));
  }
  out << dump(table, 1) << '\n';
}

}  // namespace teamtune
