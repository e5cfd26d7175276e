#pragma once

// A workload's own tuned options inside an application. Link teamtune::apply.

#include <Kokkos_Core.hpp>
#include <limits>
#include <string>
#include <teamtune/detail/apply.hpp>
#include <teamtune/detail/kokkos_backend.hpp>
#include <type_traits>

namespace teamtune {

/// The option's tuned value, or `fallback` when the choice has none that a Number can hold. A value that it cannot
/// hold, such as 0.5 for an int, gets a warning.
template <class Number, std::enable_if_t<std::is_arithmetic_v<Number>, int> = 0>
Number tuned_option(const Choice& choice, std::string_view option, Number fallback) {
  const Value* value = choice.config.find(option);
  if (choice.match == Match::fallback || value == nullptr) return fallback;
  using Limits = std::numeric_limits<Number>;
  const bool fits = (Limits::is_integer ? value->is_integer() : value->is_number()) &&
                    value->number() >= static_cast<double>(Limits::lowest()) &&
                    value->number() <= static_cast<double>(Limits::max());
  if (!fits) detail::warn_of_misfit(option, *value);
  return fits ? static_cast<Number>(value->number()) : fallback;
}

/// The same for a word.
inline std::string tuned_option(const Choice& choice, std::string_view option, std::string_view fallback) {
  return choice.match == Match::fallback ? std::string(fallback) : choice.config.text_or(option, fallback);
}

/// Either, looked up in `table()`.
template <class Fallback>
auto tuned_option(std::string_view workload, Query problem, std::string_view option, const Fallback& fallback) {
  return tuned_option(table().lookup(workload, problem), option, fallback);
}

}  // namespace teamtune
