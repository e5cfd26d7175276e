#include "table/answering.hpp"

#include "journal/environment.hpp"
#include "journal/roles.hpp"

namespace teamtune {

Settings asker_with(int threads) {
  Settings asker = environment_facts(true);
  asker.set("threads", threads);
  return asker;
}

teamtune_entry_rule::Origin origin_of(const Settings& machine, const Settings& asker) {
  return {.threads = machine.number_or("threads", 0),
          .demerit = (has_other_environment(machine, asker) ? 2.0 : 0) +
                     (machine.text_or("sampling", "full") == "full" ? 0 : 1),
          .is_exact_only = false};
}

teamtune_entry_rule::Origin origin_of(const TableRow& entry, const Settings& asker) {
  teamtune_entry_rule::Origin origin = origin_of(entry.machine, asker);
  origin.is_exact_only = entry.facts.find(wrong_at_fact) != nullptr;
  return origin;
}

teamtune_entry_rule::Answer<TableRow> answering_entry(std::span<const TableRow> entries, const Settings& problem,
                                                      const Settings& asker,
                                                      const std::function<bool(const TableRow&)>& counts) {
  return teamtune_entry_rule::choose_entry(
      entries.data(), entries.data() + entries.size(), problem, asker.number_or("threads", 0),
      [&](const TableRow& entry) { return !counts || counts(entry); },
      [&](const TableRow& entry) { return origin_of(entry, asker); });
}

std::optional<double> problem_distance(const Settings& a, const Settings& b) {
  const double distance = teamtune_entry_rule::distance_to(a, b);
  return a.size() == b.size() && distance < HUGE_VAL ? std::optional(distance) : std::nullopt;
}

}  // namespace teamtune
