#include <algorithm>
#include <cmath>
#include <set>
#include <utility>

#include "journal/roles.hpp"
#include "measure/confirmation.hpp"
#include "measure/finalist_times.hpp"
#include "measure/interference.hpp"

namespace teamtune {
namespace {

// Whether two configs differ only in that the first has less of `axis`.
bool has_less_of(const std::string& axis, const Settings& config, Settings other) {
  const double factor = config.number_or(axis, 0);
  if (factor >= other.number_or(axis, 0)) return false;
  other.set(axis, factor);
  return config == other;
}

using Ranking = std::vector<std::pair<double, const Measurement*>>;

// `behind` gives, from the default's time, that from which a config is too clearly slower to be worth a further place.
std::vector<Measurement> pick_finalists(Ranking ranking, const ProblemRecord& record, std::size_t count,
                                        double (*behind)(double)) {
  // So many are timed whatever they look like, so that no verdict rests on one process.
  constexpr std::size_t fewest_rivals = 3;
  const auto own = std::ranges::find(ranking, record.default_config,
                                     [](const auto& ranked) -> auto& { return ranked.second->config; });
  const double too_slow = own != ranking.end() ? behind(own->first) : HUGE_VAL;
  const Measurement* withheld =
      !ranking.empty() && is_withheld(ranking.front().second->facts) ? ranking.front().second : nullptr;
  std::erase_if(ranking, [](const auto& ranked) { return is_withheld(ranked.second->facts); });
  std::vector<Measurement> finalists;
  std::size_t others = 0;
  const Roles roles = roles_of(record);
  std::set<std::string> groups{""};
  std::set<std::string> subgroups{""};
  bool has_fallback = roles.form_axis.empty() || roles.needs_proof;
  bool has_harmless = false;
  bool has_one_without_setup = false;
  for (const auto& [seconds, measurement] : ranking) {
    const bool leads_its_group = groups.insert(measurement->config.text_or(roles.group_axis, "")).second;
    const bool leads_its_subgroup = subgroups.insert(measurement->config.text_or(roles.subgroup_axis, "")).second;
    const bool is_fallback = measurement->config.find(roles.form_axis) == nullptr && !std::exchange(has_fallback, true);
    const bool leads_the_harmless = !roles.slows_others(measurement->config) && !std::exchange(has_harmless, true);
    const bool shows_break_even =
        measurement->facts.find(setup_fact) == nullptr && !std::exchange(has_one_without_setup, true);
    const bool may_win = seconds < too_slow || others < fewest_rivals;
    if (measurement->config == record.default_config) {
      finalists.insert(finalists.begin(), *measurement);
    } else if ((((others++ < count && may_win) || leads_the_harmless) && seconds < 2 * ranking.front().first) ||
               leads_its_group || (leads_its_subgroup && may_win) || is_fallback || shows_break_even ||
               measurement->config == record.incumbent ||
               has_less_of(roles.spare_axis, measurement->config, ranking.front().second->config)) {
      finalists.push_back(*measurement);
    }
  }
  if (withheld != nullptr && !finalists.empty()) finalists.push_back(*withheld);
  return finalists;
}

}  // namespace

std::vector<Measurement> choose_finalists(const ProblemRecord& record, std::size_t count) {
  Ranking ranking;
  for (const Measurement& measurement : record.measurements()) {
    if (measurement.status == Status::ok) ranking.emplace_back(quiet_time(measurement.seconds), &measurement);
  }
  std::ranges::sort(ranking);
  // A first pass may have had only a launch or two.
  return pick_finalists(ranking, record, count, [](double own) { return (2 * own) + lone_launch_seconds; });
}

Confirmation narrow_finalists(const ProblemRecord& record, std::size_t count) {
  const FinalistTimes times(record.confirmation);
  Ranking ranking;
  for (const std::size_t i : times.ranking()) ranking.emplace_back(times.seconds(i), &record.confirmation[i]);
  if (const auto i = times.withheld()) ranking.emplace_back(times.seconds(*i), &record.confirmation[*i]);
  std::ranges::stable_sort(ranking, {}, &Ranking::value_type::first);
  return pick_finalists(ranking, record, count, [](double own) { return (1 + notable_gain) * own; });
}

}  // namespace teamtune
