#pragma once

#include <functional>
#include <string>
#include <teamtune/detail/kinds.hpp>
#include <teamtune/detail/output_check.hpp>
#include <teamtune/kokkos.hpp>
#include <teamtune/memory.hpp>
#include <teamtune/problem.hpp>
#include <teamtune/random.hpp>

namespace teamtune {

/// What every kind of kernel does with a problem before it calls `tune`: make the data, and say how to verify the
/// output.
class KernelProblem : public Problem {
 public:
  using Problem::Problem;

  /// A View of seeded random numbers: floating-point in [-1, 1), whole in [0, 100).
  template <class View, class... Extents>
  View random(const std::string& label, Extents... extents) {
    require_memory(label, (static_cast<double>(extents) * ... * sizeof(typename View::value_type)));
    const View view = uninitialized<View>(label, extents...);
    detail::fill_random(view, mix_bits(setup().seed) + random_views_++);
    return view;
  }

  /// Poisons `output` before a config runs and compares it with `reference` (a View or one number) after.
  /// Whole numbers must be equal; doubles may differ by 1e-10 and floats by 1e-4, relative to the element
  /// plus the median magnitude. Call it once per output.
  template <class Output, class Reference, std::enable_if_t<Kokkos::is_view<Output>::value, int> = 0>
  void verify(const Output& output, const Reference& reference) {
    verify(output, reference, std::nullopt);
  }

  /// The same, allowing an absolute `error`: one number, or a View of doubles shaped like the output.
  template <class Output, class Reference, class Error>
  void verify(const Output& output, const Reference& reference, const Error& error) {
    if constexpr (Kokkos::is_view<Reference>::value) {
      if (output.size() > 0 && static_cast<const void*>(output.data()) == reference.data()) {
        throw InputError("verify: the reference for " + output.label() + " is the output itself; compute it apart");
      }
    }
    spec_.checks.push_back(detail::make_output_check(output, reference, error));
  }

  /// For any other output. `check` returns what is wrong, or an empty string.
  void verify(std::function<void()> poison, std::function<std::string()> check) {
    spec_.checks.push_back({std::move(poison), std::move(check)});
  }

  /// Restores what the kernel overwrites. It runs, untimed, before every launch.
  void reset(std::function<void()> restore) { spec_.reset = std::move(restore); }

 protected:
  const detail::KernelSpec& finished_spec() {
    spec_.work = begin_tuning();
    return spec_;
  }

 private:
  detail::KernelSpec spec_;
  std::uint64_t random_views_ = 0;
};

/// One whose kernel's policy is tuned.
class PolicyProblem : public KernelProblem {
 public:
  using KernelProblem::KernelProblem;

  /// Measures the configs and returns when the problem is done, so `factory` may capture by reference.
  void tune(const LaunchFactory& factory) { detail::tune_launch(setup(), finished_spec(), factory); }
};

}  // namespace teamtune
