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
  std::string text = fmt::format("Kokkos::TeamPolicy<{}>({}, {}, {})", with_tag(trait, problem),
                                 facts.text_or("league_size", "league_size"), size("team_size"), size("vector_length"));
  for (const int at : {0, 1}) {
    const double bytes = (at == level ? facts.number_or("scratch_bytes", 0) : 0) +
                         (at == 0 ? facts.number_or("fixed_scratch_bytes", 0) : 0);
    if (bytes > 0) text += fmt::format(".set_scratch_size({}, Kokkos::PerTeam({:.0f}))", at, bytes);
  }
  set_here.push_back({.name = form_axis, .values = {}});
  text = "auto policy = " + (has_other_form(finalist.config) ? hinted_policy(text) : text) + ';';
  if (const Value* tokens = facts.find("tokens"))
    text +=
        fmt::format("\nKokkos::Experimental::UniqueToken<Kokkos::DefaultExecutionSpace> tokens({});", tokens->text());
  return text + comment_on_rest(finalist.config, set_here);
}

}  // namespace teamtune
