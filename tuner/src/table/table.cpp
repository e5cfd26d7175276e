#include <algorithm>
#include <array>
#include <cmath>
#include <ostream>
#include <teamtune/detail/json.hpp>
#include <teamtune/table.hpp>

#include "journal/roles.hpp"
#include "measure/payback.hpp"
#include "measure/verdict.hpp"

namespace teamtune {
namespace {

constexpr std::array finding_words{"gain", "no_gain", "undecided", "default_fails"};

Json encode_repeats(double repeats, bool is_undecided) {
  if (is_undecided) return "undecided";
  return std::isinf(repeats) ? Json("never") : encode(repeats);
}

Json encode_variant(const Entry& entry, const Timed& variant) {
  Json json{{"config", encode(variant.config)}, {"seconds", variant.seconds}, {"facts", encode(variant.facts)}};
  if (variant.break_even)
    json["break_even_repeats"] = encode_repeats(*variant.break_even, entry.break_even_is_undecided(variant));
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
            {"verdict", finding_words.at(static_cast<std::size_t>(entry.finding))},
            {"ties", Json::array()},
            {"rounds", entry.rounds},
            {"processes", entry.processes},
            {"busy", entry.was_busy},
            {"bytes", encode(entry.work.bytes)},
            {"flops", encode(entry.work.flops)}};
  if (entry.default_seconds && entry.speedup) {
    json["default_seconds"] = *entry.default_seconds;
    json["speedup"] = entry.speedup->value;
    json["speedup_interval"] = {entry.speedup->low, entry.speedup->high};
  }
  if (const auto& contender = entry.contender) {
    json["contender"] = {{"config", encode(contender->config)},
                         {"speedup", contender->speedup.value},
                         {"speedup_interval", {contender->speedup.low, contender->speedup.high}}};
  }
  if (is_unverified(entry.best.facts)) json["verified"] = false;
  for (const Timed& tie : entry.ties)
    json["ties"].push_back({{"config", encode(tie.config)}, {"seconds", tie.seconds}});
  if (const auto repeats = entry.break_even())
    json["break_even_repeats"] = encode_repeats(*repeats, entry.break_even_is_undecided());
  for (const Timed& variant : entry.variants) json["variants"].push_back(encode_variant(entry, variant));
  return json;
}

std::optional<double> Entry::break_even() const {
  std::optional<double> fewest;
  for (const Timed& variant : variants) {
    if (variant.break_even) fewest = std::min(*variant.break_even, fewest.value_or(*variant.break_even));
  }
  return fewest;
}

bool Entry::break_even_is_undecided() const { return break_even() == HUGE_VAL && !undecided_break_evens.empty(); }

bool Entry::break_even_is_undecided(const Timed& variant) const {
  return std::ranges::count(undecided_break_evens, variant.config) > 0;
}

std::optional<Entry> make_entry(const Machine& machine, const ProblemRecord& record) {
  const Confirmation& finalists = record.confirmation;
  if (finalists.empty()) return std::nullopt;
  const Decision verdict = decide(record);
  const Roles roles = roles_of(record);
  const double repeats = record.id.problem.number_or(roles.repeats_axis, 0);
  const Contest contest(finalists);
  std::vector<Timed> timed;
  std::vector<Settings> undecided;
  for (std::size_t i = 0; i < finalists.size(); ++i) {
    timed.push_back(
        {.config = finalists[i].config, .seconds = contest.seconds(i), .facts = finalists[i].facts, .break_even = {}});
    auto paid = payback(finalists, i, repeats);
    if (!paid) continue;
    // A noisy default can stay unbeaten while a steadier rival is beaten.
    if (std::isfinite(paid->repeats) && repeats == 0 && verdict.best == verdict.default_index && i != verdict.best)
      paid = {.repeats = HUGE_VAL, .is_undecided = true};
    timed.back().break_even = paid->repeats;
    if (paid->is_undecided) undecided.push_back(finalists[i].config);
  }
  Entry entry{.id = record.id,
              .machine = machine,
              .work = record.work,
              .best = timed[verdict.best],
              .ties = {},
              .variants = {},
              .default_config = record.default_config,
              .default_seconds = {},
              .speedup = verdict.speedup,
              .rounds = finalists.front().seconds.size(),
              .finding = verdict.finding,
              .processes = contest.processes(),
              .was_busy = contest.was_busy(),
              .undecided_break_evens = undecided};
  if (const auto usual = verdict.default_index) {
    entry.default_seconds = contest.seconds(*usual);
    if (const auto rival = verdict.contender)
      entry.contender = {.config = finalists[*rival].config, .speedup = contest.gain(*rival, *usual)};
  }
  for (const std::size_t tie : verdict.ties) entry.ties.push_back(timed[tie]);
  if (!roles.group_axis.empty()) entry.variants = timed;
  return entry;
}

std::optional<Entry> make_entry(const Journal& journal, const ProblemRecord& record) {
  auto entry = make_entry(journal.machine(record.id.machine), record);
  // A config that the search never reached may gain anything.
  if (entry && entry->finding == Finding::no_gain && record.finished.empty()) entry->finding = Finding::undecided;
  return entry;
}

void write_table(std::ostream& out, const Journal& journal) {
  Json table = empty_table();
  // Of equal entries a lookup takes the last, which must be the one for the input files as they were last seen.
  for (const bool is_current : {false, true}) {
    for (const ProblemRecord& record : journal.problems()) {
      if ((journal.find_planned(record.planned_id()) == &record) != is_current) continue;
      if (const auto entry = make_entry(journal, record)) table["entries"].push_back(encode(*entry));
    }
  }
  out << dump(table, 1) << '\n';
}

}  // namespace teamtune
