#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <teamtune/detail/apply.hpp>
#include <teamtune/lookup.hpp>

#include "launch/team/resolve.hpp"
#include "platform/host.hpp"
#include "platform/runtime.hpp"
#include "runtime/named_table.hpp"
#include "support/warn.hpp"

namespace teamtune {

Device this_device() {
  const Backend& space = backend();
  return {.backend = space.name, .cpu = cpu_model(), .gpu = space.gpu, .threads = space.concurrency};
}

const Table& table() {
  // Like all that a launch needs, it is never destroyed, since a static destructor may launch.
  static const Table& named = *new Table(named_table(this_device()));
  return named;
}

void detail::warn_of_misfit(std::string_view option, const Value& value) {
  warn_once(fmt::format("the table has {}={}, which the type of the fallback cannot hold; using the fallback", option,
                        value.text()));
}

detail::Shape detail::tuned_shape(const Choice& choice, const OwnPolicy& policy, const Kernel& kernel) {
  // It does not own the kernel, and so allocates nothing.
  const Launch launch(policy, {std::shared_ptr<void>(), &kernel});
  const bool has_forms = std::visit([](const auto& own) { return own.forms.has_walk || own.forms.has_hint; }, policy);
  try {
    if (!has_forms && !choice.fallback.empty())
      return kind_of(launch).resolve(choice.fallback, launch, {}, backend()).shape;
    if (choice.match != Match::fallback) return shape_from(choice, launch, true);
  } catch (const Skip&) {  // NOLINT(bugprone-empty-catch): the default follows
  }
  const auto* teams = std::get_if<Teams>(&policy);
  if (teams == nullptr || teams->is_written) return {};
  try {
    return resolve_teams(teams->own, launch, {}, backend()).shape;
  } catch (const Skip&) {
    // What the program would have asked for without us. Kokkos may allow more than it promises, or will say why not.
    TeamShape own = teams->own;
    own.league_size = static_cast<int>(teams->league.teams(1));
    return own;
  }
}

int token_pool_size(const Choice& choice, Holder holder) {
  const Backend& space = backend();
  if (space.needs_a_spare_token() && choice.config.number_or("token_factor", 2) > 1) return space.concurrency + 1;
  // A CPU pool must have a token for every thread. A GPU pool that proves small only makes holders wait.
  if (space.is_host() || choice.match == Match::fallback) return space.concurrency;
  const auto resolved = [&](const char* fact) { return std::max(1.0, choice.facts.number_or(fact, 1)); };
  const detail::PoolRequest pool{.holder = holder,
                                 .factor = std::clamp(choice.config.number_or("token_factor", 1), 1.0, 64.0),
                                 .bytes_per_token = 0};
  return std::max(1,
                  pool.size(residency_of(resolved("resolved_team_size"), resolved("resolved_vector_length"), space)));
}

}  // namespace teamtune
