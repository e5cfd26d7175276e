#include <algorithm>
#include <cmath>
#include <limits>
#include <teamtune/config.hpp>
#include <teamtune/workload.hpp>

#include "launch/team/resolve.hpp"

namespace teamtune {

const Value& Config::read(std::string_view axis) const {
  if (values_.find(axis) == nullptr) {
    throw InputError("there is no axis '" + std::string(axis) +
                     "' in this config; declare it with .option(), and read it in the factory itself");
  }
  use_.axes.emplace(axis);
  return values_.at(axis);
}

int Config::small_size(std::string_view axis) const {
  if (number(axis) > max_int_size) throw Skip(std::string(axis) + " is too large for this kernel");
  return static_cast<int>(number(axis));
}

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
