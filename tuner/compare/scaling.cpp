#include "compare/scaling.hpp"

#include <fmt/format.h>

#include <cmath>
#include <map>
#include <set>
#include <teamtune/errors.hpp>

#include "journal/machine.hpp"
#include "support/wording.hpp"

namespace teamtune {
namespace {

std::set<Workers> workers_of(const std::vector<LaunchResults>& launches) {
  std::set<Workers> all;
  for (const LaunchResults& launch : launches) {
    if (launch.is_profile()) all.emplace(launch);
  }
  return all;
}

void require_one_scale(const std::array<std::vector<LaunchResults>, 2>& sides) {
  const bool are_alike = workers_of(sides[baseline_side]) == workers_of(sides[candidate_side]);
  for (const Side side : {baseline_side, candidate_side}) {
    std::map<std::string, Workers> by_program;
    for (const LaunchResults& launch : sides.at(side)) {
      if (!launch.is_profile()) continue;
      const Workers& first = by_program.try_emplace(are_alike ? launch.program : "", launch).first->second;
      if (const Workers own(launch); own.over(first) != 1) {
        throw InputError(fmt::format(
            "the {} has profiles on {} and on {}; give each side one number, or see them all with teamtune report",
            side == baseline_side ? "baseline" : "candidate", first.text(), own.text()));
      }
    }
  }
}

std::string_view scaling_verdict(double efficiency, double factor) {
  constexpr double least_gain = 1.1;
  if (efficiency * factor < std::min(least_gain, std::sqrt(factor))) return "does not scale";
  return efficiency >= good_efficiency ? "scales" : "scales poorly";
}

}  // namespace

Workers::Workers(const LaunchResults& profile)
    : ranks(profile.machine.number_or(world_fact, 1)),
      threads(profile.machine.find("gpu") != nullptr ? 0 : profile.machine.number_or(threads_fact, 0)) {}

double Workers::over(const Workers& other) const {
  return ranks / other.ranks * (threads > 0 && other.threads > 0 ? threads / other.threads : 1);
}

std::string Workers::text() const {
  return counted(static_cast<std::size_t>(ranks), "rank") +
         (threads > 0 ? " of " + counted(static_cast<std::size_t>(threads), "thread") : "");
}

std::optional<Scaling> Scaling::between(const std::array<std::vector<LaunchResults>, 2>& sides) {
  require_one_scale(sides);
  const std::set<Workers> before = workers_of(sides[baseline_side]);
  const std::set<Workers> after = workers_of(sides[candidate_side]);
  if (before.empty() || after.empty() || before == after || after.begin()->over(*before.begin()) == 1) return {};
  return Scaling{{*before.begin(), *after.begin()}};
}

void Scaling::rate(Comparison& comparison, bool is_weak) const {
  const double growth = workers[candidate_side].over(workers[baseline_side]);
  const Side larger = growth > 1 ? candidate_side : baseline_side;
  const double factor = std::max(growth, 1 / growth);
  comparison.scaling = fmt::format("An efficiency is that of {} against {}, {}.", workers.at(larger).text(),
                                   workers.at(1 - larger).text(),
                                   is_weak ? "with a problem that grows with them" : "on the same problem");
  for (ComparedRow& row : comparison.rows) {
    if (!row.ratio) continue;
    const double efficiency = row.seconds.at(1 - larger) / row.seconds.at(larger) / (is_weak ? 1 : factor);
    row.efficiency = efficiency;
    const std::string verdict =
        fmt::format("{}: {:.0f}% efficiency", scaling_verdict(efficiency, factor), 100 * efficiency);
    row.differences = row.differences.empty() ? verdict : verdict + "; " + row.differences;
    if (row.outcome != Outcome::error) row.note = row.differences;
  }
}

}  // namespace teamtune
