#include "hook_switch.hpp"

#include <algorithm>
#include <array>
#include <cstring>
#include <teamtune/errors.hpp>

#include "segment.hpp"

namespace teamtune::tool {

HookSwitch::HookSwitch(void* inside_kokkos, Callback declare_output, Callback declare_input, Callback request)
    : request_(request) {
  const std::array wanted{declare_output, declare_input, request};
  const std::span<char> variables = segment_around(inside_kokkos);
  // The table is in the same source file as that variable, so a program's own large arrays need not be read.
  constexpr std::ptrdiff_t reach = 64U << 10U;
  const std::ptrdiff_t middle = static_cast<char*>(inside_kokkos) - variables.data();
  const std::ptrdiff_t first = std::max<std::ptrdiff_t>(0, middle - reach);
  void* found = ::memmem(variables.data() + first, std::min(std::ssize(variables), middle + reach) - first,
                         static_cast<const void*>(wanted.data()), sizeof wanted);
  if (found == nullptr) throw RunError("this Kokkos keeps its tuning hooks in a way that teamtune does not know");
  place_ = static_cast<Callback*>(found) + 2;
}

}  // namespace teamtune::tool
