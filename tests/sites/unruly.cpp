// Sites that do not repeat, say too little, or fail under some config.

#include <algorithm>
#include <cstdint>
#include <cstdlib>
#include <vector>

#include "../workloads/misbehave.hpp"
#include "modes.hpp"

namespace sites {

// Terms of ordinary size that cancel, as the forces on a lattice do, and others that do not.
void atomics(const Arguments& /*arguments*/) {
  const Numbers sums("sums", 2);
  constexpr int terms = 20000;
  const auto scatter = KOKKOS_LAMBDA(int i) {
    const int half = terms / 2;
    const double term = 1.0 / (1 + (i % half % 97));
    Kokkos::atomic_add(&sums(0), i < half ? term : -term);
    Kokkos::atomic_add(&sums(1), term);
  };
  teamtune::parallel_for("scatter", terms, scatter, teamtune::writes(sums));
}

// Its own policy repeats exactly, and every other adds in another order.
void cancelling(const Arguments& /*arguments*/) {
  constexpr int half = 50000;
  double sum = 0;
  teamtune::parallel_reduce(
      "cancelling", 2 * half,
      KOKKOS_LAMBDA(int i, double& part) { part += (i < half ? 1.0 : -1.0) / (1 + (i % half % 97)); }, sum);
}

struct AddTwoSizes {
  Numbers x;
  double small;
  double large;
  int spread;

  KOKKOS_FUNCTION void operator()(int i) const { x(i) += i % 4 == 0 ? large : small * (1 + (i * spread)); }
};

// doubled SMALL LARGE SPREAD: a quarter of the values are large, and the faster value of the option `times` spoils the
// others. With a spread of 0 those are all equal.
void doubled(const Arguments& arguments) {
  const Numbers x("x", 100);
  const auto make = [&](const teamtune::SiteConfig& config) {
    spend(config.number("times") == 1 ? 4e-3 : 1e-3);
    return AddTwoSizes{x, config.number("times") * std::stod(arguments.at(0)), std::stod(arguments.at(1)),
                       std::stoi(arguments.at(2))};
  };
  teamtune::parallel_for("doubled", 100, teamtune::configured(make), teamtune::writes(x),
                         teamtune::option("times", 1, 2));
}

void erratic(const Arguments& arguments) {
  const Numbers x = ramp("x", 100);
  int launches = 0;
  const auto make = [&](const teamtune::SiteConfig& /*config*/) { return Add{x, 1 + (1e-4 * (++launches % 7))}; };
  if (arguments.empty()) {
    teamtune::parallel_for("erratic", 100, teamtune::configured(make), teamtune::writes(x));
  } else {
    teamtune::parallel_for("erratic", 100, teamtune::configured(make), teamtune::writes(x),
                           teamtune::tolerance(std::stod(arguments[0])));
  }
}

void undeclared(const Arguments& /*arguments*/) {
  const Numbers x = ramp("x", 100);
  const Numbers counters = ramp("the counters", 100);
  const auto change_both = KOKKOS_LAMBDA(int i) {
    x(i) += 1;
    counters(i) += 1;
  };
  teamtune::parallel_for("forgetful", 100, change_both, teamtune::writes(x));
  const auto lower_half = Kokkos::subview(x, std::pair(0, 50));
  teamtune::parallel_for("overstepping", 51, Add{x, 1}, teamtune::writes(lower_half));
  teamtune::parallel_for("silent", 100, KOKKOS_LAMBDA(int /*i*/){});
  teamtune::parallel_for("honest", 100, Add{x, 1}, teamtune::writes(x));
  print_sum(x);
  print_sum(counters);
}

struct Faulty {
  Numbers x;
  Numbers other;
  bool is_wrong;
  bool scribbles;
  bool strays;

  KOKKOS_FUNCTION void operator()(int i) const {
    if (!is_wrong || i != 77) x(i) += 1;
    if (scribbles) other(i) += 1;
    if (strays) x.data()[std::int64_t{1} << 42U] = 0;
  }
};

struct Astray {
  Numbers x;
  std::intptr_t offset;

  KOKKOS_FUNCTION void operator()(int i) const {
    x(i) += 1;
    if (offset != 0) x.data()[offset + i] += 1;
  }
};

// faulty FAULT: what the option `form=bad` does.
void faulty(const Arguments& arguments) {
  const std::string& fault = arguments.at(0);
  const Numbers x = ramp("x", 100);
  const Numbers other = ramp("other", 100);
  const auto make = [&](const teamtune::SiteConfig& config) {
    const bool is_bad = config.text("form") == "bad";
    if (is_bad) teamtune::test::misbehave(fault);
    return Faulty{x, other, is_bad && fault == "wrong", is_bad && fault == "scribble", is_bad && fault == "stray"};
  };
  teamtune::parallel_for("faulty", 100, teamtune::configured(make), teamtune::writes(x),
                         teamtune::option("form", "good", "bad"));
  teamtune::parallel_for("later", 100, Add{x, 2}, teamtune::writes(x));
  print_sum(x);
  print_sum(other);
}

// The option `form=bad` changes the farthest of many small Views, by an address that teamtune cannot recognise.
void far_scribble(const Arguments& /*arguments*/) {
  const Numbers x = ramp("x", 100);
  std::vector<Numbers> others(100);
  for (Numbers& other : others) other = ramp("other", 100);
  const auto distance = [&](const Numbers& other) {
    return reinterpret_cast<std::intptr_t>(other.data()) - reinterpret_cast<std::intptr_t>(x.data());
  };
  const Numbers far = *std::max_element(others.begin(), others.end(), [&](const Numbers& one, const Numbers& other) {
    return std::abs(distance(one)) < std::abs(distance(other));
  });
  const auto make = [&](const teamtune::SiteConfig& config) {
    return Astray{x, config.text("form") == "bad" ? distance(far) / std::intptr_t{sizeof *x.data()} : 0};
  };
  teamtune::parallel_for("astray", 100, teamtune::configured(make), teamtune::option("form", "good", "bad"));
  print_sum(far);
}

void one_label(const Arguments& /*arguments*/) {
  const Numbers x = ramp("x", 100);
  teamtune::parallel_for("step", 100, Add{x, 1}, teamtune::writes(x));
  teamtune::parallel_for("step", 100, KOKKOS_LAMBDA(int i) { x(i) *= 2; }, teamtune::writes(x));
  print_sum(x);
}

}  // namespace sites
