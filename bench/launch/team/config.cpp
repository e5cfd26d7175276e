// The parts of a Config that concern a TeamPolicy.

#include <algorithm>
#include <cmath>
#include <limits>
#include <teamtune/config.hpp>

#include "launch/team/resolve.hpp"

namespace teamtune {

int Config::vector_length() const { return backend().is_host() ? 1 : std::max(1, shape_of(values_).vector_length); }

int Config::scratch_level() const { return shape_of(values_).scratch_level; }

int Config::token_pool_size(Holder holder, std::size_t bytes_per_token) const {
  if (values_.find("token_factor") == nullptr)
    throw InputError("token_pool_size needs .tokens() after TEAMTUNE_WORKLOAD");
  const double factor = number("token_factor");
  use_.pools.push_back({.holder = holder, .factor = factor, .bytes_per_token = bytes_per_token});
  return residency_ ? use_.pools.back().size(*residency_) : 1;
}

int detail::PoolRequest::size(const Residency& residency) const {
  const double holders = holder == Holder::team ? residency.teams : residency.threads;
  // The slack keeps 1.1 * 10 from rounding up to 12.
  return static_cast<int>(std::min<double>(std::ceil((factor * holders) - 1e-6), std::numeric_limits<int>::max()));
}

}  // namespace teamtune
