#include "launch/team/cpp.hpp"

#include <fmt/format.h>

#include "launch/bounds_axis.hpp"
#include "launch/pasting.hpp"
#include "launch/team/resolve.hpp"
#include "launch/team/space.hpp"
#include "launch/walk.hpp"

namespace teamtune {

std::string team_statements(const WorkloadSpec& spec, const Settings& problem, const Measurement& finalist) {
  const Settings& facts = finalist.facts;
  const int level = shape_of(finalist.config).scratch_level;
  const bool has_scratch = facts.number_or("scratch_bytes", 0) > 0;
  // The scratch is the whole team's, and so right only for the team size that AUTO chose.
  const auto size = [&](const std::string& axis) {
    const Value& value = finalist.config.at(axis);
    if (value.is_number()) return value.text();
    return has_scratch ? facts.at("resolved_" + axis).text() : "Kokkos::AUTO";
  };
  std::vector<Axis> set_here = policy_axes();
  std::string trait;
  if (tunes_launch_bounds(spec)) {
    set_here.push_back(bounds_axis());
    trait = bounds_trait(finalist.config.text_or("launch_bounds", "none"));
  }
  const bool is_site = is_at_site(facts);
  const bool counts_items = is_site && problem.find("items") != nullptr;
  const std::string threads = facts.text_or("resolved_team_size", "1");
  std::string league = is_site ? "policy.space(), policy.league_size()" : facts.text_or("league_size", "league_size");
  if (counts_items) league = fmt::format("policy.space(), (items + {0} - 1) / {0}", threads);
  std::string text = fmt::format("Kokkos::TeamPolicy<{}>({}, {}, {})", with_tag(trait, is_site ? problem : Settings()),
                                 league, counts_items ? threads : size("team_size"), size("vector_length"));
  const double fixed = facts.number_or("fixed_scratch_bytes", 0);
  for (const int at : {0, 1}) {
    const double bytes = (at == level ? facts.number_or("scratch_bytes", 0) : 0) + (at == 0 ? fixed : 0);
    if (bytes == 0) continue;
    std::string asked = fmt::format("policy.scratch_size({}, {})", at, threads);
    // Scratch at one level may have moved from the other.
    if (fixed == 0) asked += fmt::format(" + policy.scratch_size({}, {})", 1 - at, threads);
    text +=
        fmt::format(".set_scratch_size({}, Kokkos::PerTeam({}))", at, is_site ? asked : fmt::format("{:.0f}", bytes));
  }
  set_here.push_back({.name = form_axis, .values = {}});
  text = policy_declaration(facts) + (has_other_form(finalist.config) ? hinted_policy(text) : text) + ';';
  if (const Value* tokens = facts.find("tokens"))
    text +=
        fmt::format("\nKokkos::Experimental::UniqueToken<Kokkos::DefaultExecutionSpace> tokens({});", tokens->text());
  return text + comment_on_rest(finalist.config, set_here);
}

}  // namespace teamtune
