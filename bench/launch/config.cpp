#include <teamtune/config.hpp>
#include <teamtune/workload.hpp>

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

}  // namespace teamtune
