#pragma once

// A program in plain Kokkos, which the tests build both as it is and instrumented: PROGRAM MODE ARGUMENTS...

#include <Kokkos_Core.hpp>
#include <cstdio>
#include <string>
#include <vector>

namespace unedited {

using Arguments = std::vector<std::string>;
using Numbers = Kokkos::View<double*>;
using Range = Kokkos::RangePolicy<>;
using Teams = Kokkos::TeamPolicy<>;
template <unsigned Rank, class... Traits>
using Box = Kokkos::MDRangePolicy<Kokkos::Rank<Rank>, Traits...>;

/// Whole numbers, whose sums are exact in any order.
inline Numbers ramp(const std::string& label, int size) {
  const Numbers numbers(label, size);
  const auto host = Kokkos::create_mirror_view(numbers);
  for (int i = 0; i < size; ++i) host(i) = 1 + (i % 101);
  Kokkos::deep_copy(numbers, host);
  return numbers;
}

template <class View>
void print_sum(const View& view) {
  const auto host = Kokkos::create_mirror_view_and_copy(Kokkos::HostSpace(), view);
  double sum = 0;
  for (std::size_t i = 0; i < host.span(); ++i) sum += host.data()[i] * static_cast<double>(1 + (i % 7));
  std::printf("%s=%.17g\n", view.label().c_str(), sum);
}

void loops(const Arguments& arguments);
void reductions(const Arguments& arguments);
void others(const Arguments& arguments);

void nested_views(const Arguments& arguments);
void members(const Arguments& arguments);
void far_views(const Arguments& arguments);
void far_pool(const Arguments& arguments);
void empty_views(const Arguments& arguments);
void rewrites(const Arguments& arguments);
void counted(const Arguments& arguments);
void foreign(const Arguments& arguments);

void wrapped(const Arguments& arguments);
void shares(const Arguments& arguments);
void cells(const Arguments& arguments);
void ghosts(const Arguments& arguments);
void neighbours(const Arguments& arguments);

/// Launches as it is made and as it dies.
class Lifelong {
 public:
  Lifelong();
  Lifelong(const Lifelong&) = delete;
  Lifelong& operator=(const Lifelong&) = delete;
  ~Lifelong();
  void launch() const;

 private:
  Numbers x_;
};

}  // namespace unedited
