#pragma once

namespace teamtune::tool {

/// Turns Kokkos's questions on and off, launch by launch.
///
/// While a tool has kokkosp_request_values, Kokkos asks about every AUTO team policy and untiled MDRange policy, and no
/// answer means "as you would". Its function for taking that callback away is not visible to a tool when Kokkos is
/// linked statically. So this finds the table of callbacks, by our own functions in it, and does the same.
class HookSwitch {
 public:
  using Callback = void (*)();

  /// The three are next to each other in the table, in this order. Throws RunError when there is no such table among
  /// the variables around `inside_kokkos`.
  HookSwitch(void* inside_kokkos, Callback declare_output, Callback declare_input, Callback request);

  void set(bool is_on) const { *place_ = is_on ? request_ : nullptr; }

 private:
  Callback* place_ = nullptr;
  Callback request_;
};

}  // namespace teamtune::tool
