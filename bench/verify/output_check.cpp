// The check of a workload's output against its reference.

#include <algorithm>
#include <teamtune/detail/kernel_spec.hpp>

#include "verify/deviation.hpp"
#include "verify/host_numbers.hpp"

namespace teamtune::detail {

OutputCheck check_of(const std::string& label, Compared compared, bool allows_rounding, std::any owners) {
  // The most that an element whose terms cancel may be off by, where the others show that much rounding. It comes from
  // a median, since one huge value, as a penalty method leaves, would lift a mean over all the rest.
  double cancelled_error = 0;
  if (allows_rounding && is_real(compared.element)) {
    Memory expected = compared.actual;
    expected.data = const_cast<void*>(compared.expected);
    compared.relative_error = rounding_of(compared.element).relative;
    cancelled_error = compared.relative_error * median_magnitude(expected, compared.element, true);
  }
  const auto check = [=, owners = std::move(owners)] {
    std::string fault = find_mismatch(label, compared);
    if (fault.empty() || cancelled_error == 0) return fault;
    Compared lenient = compared;
    lenient.absolute_error = std::min(cancelled_error, rounding_factor * largest_difference(compared));
    return find_mismatch(label, lenient);
  };
  return {.poison = [compared] { poison(compared); }, .check = check};
}

}  // namespace teamtune::detail
