// A journal may state no roles and no lines to paste. Its workloads are then team kernels or exchanges, which are
// known by the names of their axes. This does not change when a kind does.

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

#include "journal/roles.hpp"
#include "support/escape.hpp"
#include "table/table.hpp"

namespace teamtune {
namespace {

std::string policy_statement(const Timed& best) {
  const std::string level = best.config.text_or("scratch", "none");
  const double scratch = level == "level0" || level == "level1" ? best.facts.number_or("scratch_bytes", 0) : 0;
  // The scratch is the whole team's, and so right only for the team size that AUTO chose.
  const auto size = [&](const std::string& axis) {
    const double number = best.config.number_or(axis, scratch > 0 ? best.facts.number_or("resolved_" + axis, 0) : 0);
    return number > 0 ? Value(number).text() : "Kokkos::AUTO";
  };
  const double league = best.facts.number_or("league_size", -1);
  std::string text =
      fmt::format("auto policy = Kokkos::TeamPolicy<>({}, {}, {})", league < 0 ? "league_size" : Value(league).text(),
                  size("team_size"), size("vector_length"));
  if (scratch > 0)
    text += fmt::format(".set_scratch_size({}, Kokkos::PerTeam({}))", level.back(), Value(scratch).text());
  return text + ';';
}

std::string variant_statement(const ProblemId& id) {
  Settings problem = id.problem;
  problem.erase("ranks");
  return fmt::format("auto variant = teamtune::mpi_variant(comm, {}, {});", cpp_string(id.workload),
                     cpp_terms(problem));
}

}  // namespace

Roles roles_of(const ProblemRecord& record) {
  if (record.roles) return *record.roles;
  const Settings& config = record.default_config;
  Roles roles{.kind = "team",
              .spare_axis = "token_factor",
              .spare_fact = "token_bytes",
              .spare_name = "Token",
              .spare_caption = "A factor of 1 is one token for each holder that can run at once. More adds spares.",
              .repeats_axis = "repeats",
              .is_ceiling = record.id.workload == "triad"};
  if (config.find("team_size") != nullptr) {
    const Settings automatic{{"auto", "AUTO"}};
    roles.grid_title = "Team size and vector length";
    roles.grid = {
        {"team_size", "Team size (threads)", automatic},
        {"vector_length", "Vector length (lanes)", automatic},
        {"scratch", "", {{"none", "No scratch"}, {"level0", "Level 0 scratch"}, {"level1", "Level 1 scratch"}}}};
  }
  if (config.text_or("variant", "") != "blocking") return roles;
  roles.group_axis = "variant";
  roles.group_order = {"blocking",        "nonblocking_wait",  "nonblocking_test", "persistent_wait",
                       "persistent_test", "persistent_strict", "partitioned"};
  if (record.id.problem.find("ranks") == nullptr) return roles;
  roles.kind = "exchange";
  roles.size_axis = "bytes";
  roles.world_axis = "ranks";
  roles.poll_axis = "test_calls";
  roles.cpp_note = "mpi_variant gives the variant in its comment once TEAMTUNE_TABLE names this run's table.json.";
  return roles;
}

Roles roles_of(const std::optional<Roles>& stated, const Space& space) {
  if (stated) return *stated;
  // Only a GPU has vector lanes.
  const bool is_gpu = std::ranges::any_of(space, [](const Candidate& candidate) {
    return candidate.skip_reason.empty() && candidate.config.find("team_size") != nullptr &&
           candidate.config.number_or("vector_length", 1) > 1;
  });
  if (!is_gpu) return {};
  return {.kind = "team", .block_axes = {{"team_size", 128}, {"vector_length", 1}}, .fewest_threads = 64};
}

std::string cpp_of(const ProblemRecord& record, const Timed& finalist) {
  if (record.roles) return finalist.facts.text_or(cpp_fact, "");
  Settings rest = finalist.config;
  std::vector<std::string> lines;
  if (roles_of(record).kind == "exchange") lines.push_back(variant_statement(record.id));
  if (rest.find("team_size") != nullptr) lines.push_back(policy_statement(finalist));
  if (const double tokens = finalist.facts.number_or("tokens", 0); tokens > 0)
    lines.push_back(fmt::format("Kokkos::Experimental::UniqueToken<Kokkos::DefaultExecutionSpace> tokens({});",
                                Value(tokens).text()));
  for (const char* axis : {"team_size", "vector_length", "scratch"}) rest.erase(axis);
  return fmt::format("{}{}", fmt::join(lines, "\n"), cpp_comment(rest));
}

}  // namespace teamtune
