#include "table/table.hpp"

#include <algorithm>
#include <array>
#include <cmath>

#include "journal/proof.hpp"
#include "journal/roles.hpp"
#include "measure/verdict.hpp"
#include "support/json.hpp"
#include "table/entries.hpp"
#include "table/measured.hpp"

namespace teamtune {
namespace {

constexpr std::array finding_words{"gain", "no_gain", "undecided", "default_fails"};

Json encode_repeats(double repeats, bool is_undecided) {
  if (is_undecided) return "undecided";
  return std::isinf(repeats) ? Json("never") : encode(repeats);
}

Json encode_facts(const Settings& facts) {
  Json json = encode(facts);
  for (const auto& [name, value] : facts) {
    if (value.is_number() && (name.ends_with("_seconds") || name.ends_with("_share")))
      json[name] = rounded_measurement(value.number());
  }
  return json;
}

Json encode_timed(const Timed& timed) {
  return {{"config", encode(timed.config)}, {"seconds", rounded_measurement(timed.seconds)}};
}

Json encode_variant(const Timed& variant) {
  Json json = encode_timed(variant);
  json["facts"] = encode_facts(variant.facts);
  if (variant.break_even)
    json["break_even_repeats"] = encode_repeats(*variant.break_even, variant.break_even_is_undecided);
  return json;
}

// An application reads its own options from the winner, so the fallback must have the same.
std::optional<std::size_t> fallback_of(const Confirmation& finalists, const Verdict& verdict,
                                       const FinalistTimes& times, const Roles& roles) {
  const Settings& best = finalists[verdict.best].config;
  if (best.find(roles.form_axis) == nullptr || roles.needs_proof || !verdict.default_index) return std::nullopt;
  for (const std::size_t i : times.ranking()) {
    const Settings& config = finalists[i].config;
    const auto agrees = [&](const Settings::Item& axis) {
      const Value* value = best.find(axis.first);
      return value == nullptr || *value == axis.second ||
             std::ranges::count(roles.grid, axis.first, &GridSide::axis) > 0;
    };
    if (config.find(roles.form_axis) == nullptr && std::ranges::all_of(config, agrees) &&
        times.weigh(i, *verdict.default_index) == Finding::gain)
      return i;
  }
  return std::nullopt;
}

Json encode_rival(const Rival& rival) {
  const auto& [config, speedup, needs] = rival;
  Json json{{"config", encode(config)}};
  set_speedup(json, speedup);
  if (!needs.empty()) json["needs"] = needs;
  return json;
}

}  // namespace

Json encode(const Entry& entry) {
  Json json{{"workload", entry.id.workload},
            {"problem", encode(entry.id.problem)},
            {"machine", encode(entry.machine)},
            {"best", encode(entry.best.config)},
            {"seconds", rounded_measurement(entry.best.seconds)},
            {"facts", encode_facts(entry.best.facts)},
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
    json["default_seconds"] = rounded_measurement(*entry.default_seconds);
    set_speedup(json, *entry.speedup);
  }
  if (entry.contender) json["contender"] = encode_rival(*entry.contender);
  if (entry.withheld) json["withheld"] = encode_rival(*entry.withheld);
  if (entry.fallback) json["fallback"] = encode_timed(*entry.fallback);
  if (const auto& winner = entry.left_out)
    json["left_out"] = {{"config", encode(winner->config)}, {"reason", winner->reason}};
  if (is_unverified(entry.best.facts)) json["verified"] = false;
  for (const Timed& tie : entry.ties) json["ties"].push_back(encode_timed(tie));
  if (const auto repeats = entry.break_even())
    json["break_even_repeats"] = encode_repeats(*repeats, entry.break_even_is_undecided());
  for (const Timed& variant : entry.variants) json["variants"].push_back(encode_variant(variant));
  return json;
}

std::optional<double> Entry::break_even() const {
  std::optional<double> fewest = best.break_even;
  for (const Timed& variant : variants) {
    if (variant.break_even) fewest = std::min(*variant.break_even, fewest.value_or(*variant.break_even));
  }
  return fewest;
}

bool Entry::break_even_is_undecided() const {
  return break_even() == HUGE_VAL && std::ranges::any_of(variants, &Timed::break_even_is_undecided);
}

std::optional<Entry> make_entry(const Machine& machine, const ProblemRecord& record) {
  const Confirmation& finalists = record.confirmation;
  if (finalists.empty()) return std::nullopt;
  const Verdict verdict = decide(record);
  const Roles roles = roles_of(record);
  const double repeats = record.id.problem.number_or(roles.repeats_axis, 0);
  const FinalistTimes times(finalists);
  std::vector<Timed> timed;
  for (std::size_t i = 0; i < finalists.size(); ++i) {
    timed.push_back({.config = finalists[i].config, .seconds = times.seconds(i), .facts = finalists[i].facts});
    auto paid = break_even(finalists, i, repeats);
    if (!paid) continue;
    // A noisy default can stay unbeaten while a steadier rival is beaten.
    if (std::isfinite(paid->repeats) && repeats == 0 && verdict.best == verdict.default_index && i != verdict.best)
      paid = {.repeats = HUGE_VAL, .is_undecided = true};
    timed.back().break_even = paid->repeats;
    timed.back().break_even_is_undecided = paid->is_undecided;
  }
  Entry entry{.id = record.id,
              .machine = machine,
              .work = record.work,
              .best = timed[verdict.best],
              .default_config = record.default_config,
              .speedup = verdict.speedup,
              .rounds = finalists.front().seconds.size(),
              .finding = verdict.finding,
              .processes = times.processes(),
              .was_busy = times.was_busy()};
  if (const auto baseline = verdict.default_index) {
    entry.default_seconds = times.seconds(*baseline);
    if (const auto rival = verdict.contender)
      entry.contender = {.config = finalists[*rival].config, .speedup = times.gain(*rival, *baseline)};
  }
  if (const auto rival = times.withheld(); rival && times.weigh(*rival, verdict.best) == Finding::gain) {
    entry.withheld = {.config = finalists[*rival].config,
                      .speedup = times.gain(*rival, verdict.best),
                      .needs = finalists[*rival].facts.text_or(needs_fact, "")};
  }
  for (const std::size_t tie : verdict.ties) entry.ties.push_back(timed[tie]);
  if (!roles.group_axis.empty()) entry.variants = timed;
  if (const auto other = fallback_of(finalists, verdict, times, roles)) entry.fallback = timed[*other];
  return entry;
}

std::optional<Entry> make_entry(const Journal& journal, const ProblemRecord& record) {
  auto entry = make_entry(journal.machine(record.id.machine), record);
  // A config that the search never reached may gain anything.
  if (entry && entry->finding == Finding::no_gain && record.finished.empty()) entry->finding = Finding::undecided;
  const std::string reason = entry ? why_left_out(record, entry->best.config) : "";
  return reason.empty() ? entry : without_winner(*entry, record, reason);
}

std::optional<Entry> without_winner(Entry entry, const ProblemRecord& record, const std::string& reason) {
  const auto baseline = finalist_index(record.confirmation, record.default_config);
  if (!baseline || !entry.default_seconds) return std::nullopt;
  entry.left_out = {.config = entry.best.config, .reason = reason};
  entry.best = {.config = record.default_config,
                .seconds = *entry.default_seconds,
                .facts = record.confirmation[*baseline].facts};
  entry.speedup = {.value = 1, .low = 1, .high = 1};
  entry.finding = reason == unproved_reason ? Finding::undecided : Finding::no_gain;
  entry.ties.clear();
  entry.withheld.reset();
  entry.fallback.reset();
  return entry;
}

}  // namespace teamtune
