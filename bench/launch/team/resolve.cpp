#include "launch/team/resolve.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <bit>
#include <cmath>
#include <limits>

#include "platform/host.hpp"
#include "support/text.hpp"

namespace teamtune {
namespace {

// Kokkos keeps level 1 scratch until it is finalised, so no config may crowd out later problems.
constexpr double largest_share_of_memory = 1.0 / 8;

void check_fits(std::string_view what, double bytes, const Backend& backend) {
  static const double host_bytes = available_host_bytes();
  const double limit = largest_share_of_memory * (backend.is_host() ? host_bytes : backend.device_bytes);
  if (bytes > limit)
    throw Skip(fmt::format("{} would take {}, over an eighth of the memory", what, format_bytes(bytes)));
}

int effective_vector_length(const TeamShape& shape, const Backend& backend) {
  if (backend.is_host() || shape.vector_length == TeamShape::automatic) return 1;
  if (shape.vector_length > backend.vector_length_max ||
      !std::has_single_bit(static_cast<unsigned>(shape.vector_length))) {
    throw Skip(fmt::format("{} takes only vector lengths that are powers of two up to {}", backend.name,
                           backend.vector_length_max));
  }
  return shape.vector_length;
}

void check_level(int level, std::size_t bytes, const detail::Kernel& kernel, const Backend& backend) {
  const std::size_t limit = std::max(backend.scratch_max.at(level), kernel.scratch_in_use(level));
  if (bytes > limit) {
    throw Skip(
        fmt::format("a team needs {} bytes of level {} scratch, and {} offers {}", bytes, level, backend.name, limit));
  }
}

// A team's bytes at the config's level, without the fixed ones.
std::size_t checked_scratch(const TeamShape& shape, int team_size, const detail::Kernel& kernel,
                            const Backend& backend) {
  if (shape.fixed_scratch > 0) check_level(0, shape.fixed_scratch, kernel, backend);
  if (shape.scratch_level == TeamShape::no_scratch) return 0;
  const std::size_t bytes = shape.scratch_per_team + (team_size * shape.scratch_per_thread);
  if (bytes == 0) throw Skip("this form of the kernel uses no scratch");
  check_level(shape.scratch_level, bytes + (shape.scratch_level == 0 ? shape.fixed_scratch : 0), kernel, backend);
  return bytes;
}

double teams_with_level_1_scratch(const Resolved& resolved, const Backend& backend) {
  if (backend.is_host()) return resolved.residency.threads;
  if (backend.has_scratch_for_every_team()) return resolved.league_size;
  return std::min<double>(resolved.residency.teams, resolved.league_size);
}

int effective_team_size(const TeamShape& shape, int vector_length, const detail::Kernel& kernel) {
  int most = 0;
  int size = shape.team_size;
  try {
    most = kernel.team_size_max(shape);
    if (size == TeamShape::automatic && most > 0) size = kernel.team_size_recommended(shape);
  } catch (const std::exception& error) {
    throw Skip(fmt::format("Kokkos finds no team size for this kernel: {}", trim(error.what())));
  }
  if (most < 1 || size < 1) throw Skip("Kokkos finds no team size for this kernel with this vector length and scratch");
  if (size > most) {
    throw Skip(fmt::format("team size {} is over the {} that Kokkos allows for this kernel{}", size, most,
                           vector_length > 1 ? fmt::format(" at vector length {}", vector_length) : ""));
  }
  return size;
}

int league_size_for(const League& league, int team_size) {
  const std::int64_t teams =
      league.copies * (league.per_thread ? (league.count + team_size - 1) / team_size : league.count);
  if (teams < 0 || teams > std::numeric_limits<int>::max())
    throw Skip(fmt::format("a league cannot have {} teams", teams));
  return static_cast<int>(teams);
}

void add_token_facts(Resolved& resolved, const detail::ConfigUse& use, const Backend& backend) {
  if (use.pools.empty()) return;
  double count = 0;
  double bytes = 0;
  for (const detail::PoolRequest& pool : use.pools) {
    if (pool.factor < 1) throw Skip("a pool with fewer tokens than holders can run dry, which aborts or hangs");
    // A GPU pool also keeps a lock word for each token.
    const std::size_t token_bytes = pool.bytes_per_token + (backend.is_host() ? 0 : sizeof(std::uint32_t));
    const double size = pool.size(resolved.residency);
    count += size;
    bytes += size * static_cast<double>(token_bytes);
  }
  check_fits("the token pool", bytes, backend);
  resolved.facts.update({{"tokens", count}, {"token_bytes", bytes}});
}

}  // namespace

Resolved resolve(const TeamShape& asked, const Launch& launch, const detail::ConfigUse& use, const Backend& backend) {
  const detail::LaunchParts& parts = launch.parts();
  Resolved resolved{.shape = asked, .residency = {}, .facts = {}};
  TeamShape& shape = resolved.shape;
  shape.scratch_per_team = parts.scratch_per_team;
  shape.scratch_per_thread = parts.scratch_per_thread;
  shape.fixed_scratch = parts.fixed_scratch;

  const int vector_length = effective_vector_length(shape, backend);
  checked_scratch(shape, std::clamp(shape.team_size, 1, backend.team_threads_max), *parts.kernel, backend);
  const int team_size = effective_team_size(shape, vector_length, *parts.kernel);
  const auto scratch_bytes = static_cast<double>(checked_scratch(shape, team_size, *parts.kernel, backend));
  resolved.league_size = league_size_for(parts.league, team_size);
  resolved.facts = {{"resolved_team_size", team_size},
                    {"resolved_vector_length", vector_length},
                    {"league_size", resolved.league_size},
                    {"scratch_bytes", scratch_bytes}};
  if (shape.fixed_scratch > 0) resolved.facts.set("fixed_scratch_bytes", shape.fixed_scratch);

  const double threads = static_cast<double>(backend.concurrency) / vector_length;
  const double teams = std::ceil(threads / team_size);
  // On a CPU a token is the thread's own rank, as long as the pool has one for every thread.
  resolved.residency = {.threads = threads, .teams = backend.is_host() ? threads : teams};
  if (shape.scratch_level == 1) {
    const double total = scratch_bytes * teams_with_level_1_scratch(resolved, backend);
    check_fits("level 1 scratch for all teams", total, backend);
    resolved.facts.set("scratch_total_bytes", total);
  }
  add_token_facts(resolved, use, backend);
  return resolved;
}

BoundLaunch::BoundLaunch(const LaunchFactory& factory, const Settings& config, std::string label)
    : config_(config, std::nullopt),
      launch_(factory(config_)),
      resolved_(resolve(shape_of(config), launch_, config_.use(), backend())),
      label_(std::move(label)) {
  if (config_.use().pools.empty()) return;
  config_ = Config(config, resolved_.residency);
  launch_ = factory(config_);
}

void BoundLaunch::operator()() const {
  const detail::LaunchParts& parts = launch_.parts();
  if (parts.before) parts.before();
  parts.kernel->launch(label_, resolved_.league_size, resolved_.shape);
  if (parts.after) parts.after();
}

bool BoundLaunch::try_launch() const {
  const detail::LaunchParts& parts = launch_.parts();
  if (parts.before) parts.before();
  try {
    parts.kernel->launch(label_, resolved_.league_size, resolved_.shape);
  } catch (const std::runtime_error&) {
    return false;
  }
  if (parts.after) parts.after();
  return true;
}

}  // namespace teamtune
