#include <cmath>
#include <ostream>
#include <teamtune/break_even.hpp>
#include <teamtune/detail/json.hpp>
#include <teamtune/table.hpp>

#include "journal/roles.hpp"
#include "measure/verdict.hpp"

namespace teamtune {
namespace {

Json encode_repeats(double repeats) { return std::isinf(repeats) ? Json("never") : encode(repeats); }

Json encode_variant(const Timed& variant) {
  Json json{{"config", encode(variant.config)}, {"seconds", variant.seconds}, {"facts", encode(variant.facts)}};
  if (variant.break_even) json["break_even_repeats"] = encode_repeats(*variant.break_even);
  return json;
}

}  // namespace

Json empty_table() { return {{"format", "teamtune-table"}, {"version", table_version}, {"entries", Json::array()}}; }

Json encode(const Entry& entry) {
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
  if (const auto repeats = entry.break_even()) json["break_even_repeats"] = encode_repeats(*repeats);
  for (const Timed& variant : entry.variants) json["variants"].push_back(encode_variant(variant));
  return json;
}

std::optional<double> Entry::break_even() const {
  std::optional<double> fewest;
  for (const Timed& variant : variants) {
    if (variant.break_even) fewest = std::min(*variant.break_even, fewest.value_or(*variant.break_even));
  }
  return fewest;
}

std::optional<Entry> make_entry(const Machine& machine, const ProblemRecord& record) {
  const Confirmation& finalists = record.confirmation;
  if (finalists.empty()) return std::nullopt;
  const Verdict verdict = decide(record);
  const Roles roles = roles_of(record);
  const double repeats = record.id.problem.number_or(roles.repeats_axis, 0);
  const auto timed = [&](std::size_t i) {
    auto paid_after = break_even(finalists, i, repeats);
    // A noisy default can stay unbeaten while a steadier rival is beaten.
    if (paid_after && repeats == 0 && verdict.best == verdict.default_index && i != verdict.best) paid_after = HUGE_VAL;
    return Timed{.config = finalists[i].config,
                 .seconds = typical(finalists[i].seconds),
                 .facts = finalists[i].facts,
                 .break_even = paid_after};
  };
  Entry entry{.id = record.id,
              .machine = machine,
              .work = record.work,
              .best = timed(verdict.best),
              .ties = {},
              .variants = {},
              .default_config = record.default_config,
              .default_seconds = {},
              .speedup = verdict.speedup,
              .rounds = finalists.front().seconds.size()};
  if (verdict.default_index) entry.default_seconds = typical(finalists[*verdict.default_index].seconds);
  for (const std::size_t tie : verdict.ties) entry.ties.push_back(timed(tie));
  for (std::size_t i = 0; i < finalists.size() && !roles.group_axis.empty(); ++i) entry.variants.push_back(timed(i));
  return entry;
}

void write_table(std::ostream& out, const Journal& journal) {
  Json table = empty_table();
  for (const ProblemRecord& record : journal.problems()) {
    if (const auto entry = make_entry(journal, record)) table["entries"].push_back(encode(*entry));
  }
  out << dump(table, 1) << '\n';
}

}  // namespace teamtune
