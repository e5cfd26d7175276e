#pragma once

// An application whose sites use every part of parallel.hpp, or misbehave on purpose: sites MODE ARGUMENTS...

#include <cstdio>
#include <string>
#include <teamtune/parallel.hpp>
#include <vector>

#include "../library/simulated_clock.hpp"

namespace sites {

using Arguments = std::vector<std::string>;
using Numbers = Kokkos::View<double*>;
using Range = Kokkos::RangePolicy<>;
using Teams = Kokkos::TeamPolicy<>;
using teamtune::Member;
using teamtune::test::spend;

inline Numbers ramp(const std::string& label, int size) {
  const Numbers numbers(label, size);
  Kokkos::parallel_for(size, KOKKOS_LAMBDA(int i) { numbers(i) = 1 + (0.37 * (i % 101)); });
  return numbers;
}

struct Add {
  Numbers x;
  double amount;

  KOKKOS_FUNCTION void operator()(int i) const { x(i) += amount; }
};

/// To the last bit.
template <class View>
void print_sum(const View& view) {
  const auto host = teamtune::on_host(view);
  double sum = 0;
  for (std::size_t i = 0; i < host.span(); ++i) sum += host.data()[i] * static_cast<double>(1 + (i % 7));
  std::printf("%s=%a\n", view.label().c_str(), sum);
}

void in_place(const Arguments& arguments);
void reductions(const Arguments& arguments);
void policies(const Arguments& arguments);
void words(const Arguments& arguments);
void own_policy(const Arguments& arguments);

void atomics(const Arguments& arguments);
void cancelling(const Arguments& arguments);
void doubled(const Arguments& arguments);
void erratic(const Arguments& arguments);
void undeclared(const Arguments& arguments);
void faulty(const Arguments& arguments);
void far_scribble(const Arguments& arguments);
void one_label(const Arguments& arguments);

void teams(const Arguments& arguments);
void owners(const Arguments& arguments);
void orders(const Arguments& arguments);
void second_thread(const Arguments& arguments);

void planted(const Arguments& arguments);
void lattice(const Arguments& arguments);
void grid(const Arguments& arguments);
void solver(const Arguments& arguments);
void crowd(const Arguments& arguments);
void beside(const Arguments& arguments);

void sizes(const Arguments& arguments);
void late_start(const Arguments& arguments);
void huge(const Arguments& arguments);
void ranks(const Arguments& arguments);
void side_by_side(const Arguments& arguments);

}  // namespace sites
