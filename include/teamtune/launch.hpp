#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <memory>
#include <string>
#include <teamtune/team_shape.hpp>
#include <utility>

namespace teamtune {

/// How many teams to launch.
struct League {
  /// This many teams, whatever their size.
  template <class Integer, std::enable_if_t<std::is_integral_v<Integer>, int> = 0>
  League(Integer teams) : count(static_cast<std::int64_t>(teams)) {}

  /// The same league `repeats` times over.
  League times(int repeats) const {
    League league = *this;
    league.copies *= repeats;
    return league;
  }

  std::int64_t count;
  std::int64_t copies = 1;
  bool per_thread = false;
};

/// Enough teams to give each of `items` a thread, numbered league_rank() * team_size() + team_rank().
inline League one_per_thread(std::int64_t items) {
  League league(items);
  league.per_thread = true;
  return league;
}

namespace detail {

/// A functor with its policy type, behind which the rest of teamtune needs no Kokkos.
class Kernel {
 public:
  virtual ~Kernel() = default;

  virtual int team_size_max(const TeamShape& shape) const = 0;
  virtual int team_size_recommended(const TeamShape& shape) const = 0;
  virtual void launch(const std::string& label, int league_size, const TeamShape& shape) const = 0;
  /// The bytes that a team is known to get at this level, which may be more than Kokkos promises.
  virtual std::size_t scratch_in_use(int /*level*/) const { return 0; }
};

struct LaunchParts {
  std::shared_ptr<const Kernel> kernel;
  League league;
  std::size_t scratch_per_team = 0;
  std::size_t scratch_per_thread = 0;
  std::function<void()> before{};
  std::function<void()> after{};
  std::size_t fixed_scratch = 0;
};

}  // namespace detail

/// A kernel and its needs, from `team_for` or `team_reduce`. teamtune supplies the policy.
class Launch {
 public:
  Launch(League league, std::shared_ptr<const detail::Kernel> kernel) : parts_{std::move(kernel), league} {}

  /// Scratch at the config's level, sized with `shmem_size`. A config with no scratch gets none.
  Launch& scratch_per_team(std::size_t bytes) {
    parts_.scratch_per_team = bytes;
    return *this;
  }
  Launch& scratch_per_thread(std::size_t bytes) {
    parts_.scratch_per_thread = bytes;
    return *this;
  }

  /// Level 0 scratch that each team gets under every config, beside the above. AcquireTeamUniqueToken needs some.
  Launch& fixed_scratch(std::size_t bytes) {
    parts_.fixed_scratch = bytes;
    return *this;
  }

  /// Work that this config needs around each launch, such as zeroing a sum or a second pass. It is timed.
  Launch& before(std::function<void()> step) {
    parts_.before = std::move(step);
    return *this;
  }
  Launch& after(std::function<void()> step) {
    parts_.after = std::move(step);
    return *this;
  }

  const detail::LaunchParts& parts() const { return parts_; }

 private:
  detail::LaunchParts parts_;
};

/// Builds the launch for a config, or throws Skip. It is called often and must not launch the kernel.
using LaunchFactory = std::function<Launch(const class Config&)>;

}  // namespace teamtune
