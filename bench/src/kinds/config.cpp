#include <teamtune/config.hpp>
#include <teamtune/workload.hpp>

namespace teamtune {

const Value& Config::read(std::string_view axis) const {
  use_.axes.emplace(axis);
  return values_.at(axis);
}

int Config::small_size(std::string_view axis) const {
  if (number(axis) > max_int_size) throw Skip(std::string(axis) + " is too large for this kernel");
  return static_cast<int>(number(axis));
}

}  // namespace teamtune
