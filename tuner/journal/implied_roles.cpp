#include <algorithm>

#include "journal/implied.hpp"

namespace teamtune::implied {

Roles roles(const ProblemRecord& record) {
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

Roles search_roles(const Space& space) {
  // Only a GPU has vector lanes.
  const bool is_gpu = std::ranges::any_of(space, [](const Candidate& candidate) {
    return candidate.skip_reason.empty() && candidate.config.find("team_size") != nullptr &&
           candidate.config.number_or("vector_length", 1) > 1;
  });
  if (!is_gpu) return {};
  return {.kind = "team", .block_axes = {{"team_size", 128}, {"vector_length", 1}}, .fewest_threads = 64};
}

}  // namespace teamtune::implied
