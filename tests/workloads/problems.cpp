// Workloads that say more about their problem, or whose checks and factories are awkward.

#include <fstream>
#include <numeric>
#include <teamtune/call.hpp>
#include <teamtune/once.hpp>
#include <teamtune/teamtune.hpp>

#include "misbehave.hpp"

extern "C" int test_library_version();

namespace teamtune::test {

using Vector = Kokkos::View<double*>;

struct SetOnes {
  Vector out;

  KOKKOS_FUNCTION void operator()(const Member& team) const { out(team.league_rank()) = 1; }
};

// Its option has the name of an exchange's axis.
void hand_set(TeamProblem& problem) {
  const Vector out("out", 16);
  problem.verify(out, 1.0);
  if (problem.text("stated") == "late") problem.default_launch({{"team_size", 1}});
  if (problem.text("stated") == "misspelt") problem.default_launch({{"teamsize", 1}});
  problem.tune([&](const Config& config) {
    config.text("variant");
    return team_for(16, SetOnes{out});
  });
}
TEAMTUNE_WORKLOAD(hand_set)
    .choice("stated", {"early", "late", "misspelt"})
    .option("variant", {"blocking", "other"})
    .default_launch({{"team_size", 2}, {"vector_length", 8}});

void bad_factory(TeamProblem& problem) {
  const Vector out("out", 16);
  problem.verify(out, 1.0);
  problem.tune([&](const Config& config) {
    const std::string fault = config.text("fault");
    if (fault == "killed") std::raise(SIGKILL);
    misbehave(fault);
    return team_for(16, SetOnes{out});
  });
}
TEAMTUNE_WORKLOAD(bad_factory).option("fault", {"none", "segfault", "exit", "killed", "last"});

// The first two fifths of the reference are 0 and the rest 1000, so a zero may be off by 1e-7 at most. It may only
// where the other elements show rounding.
void long_output(CallProblem& problem) {
  const Vector out("out", 500'000);
  const Vector expected("expected", out.size());
  Kokkos::deep_copy(Kokkos::subview(expected, std::pair(200'000, 500'000)), 1000.0);
  problem.verify(out, expected);
  problem.tune([&](const Config& config) {
    return [=, error = config.number("error"), rounding = config.number("rounding")] {
      Kokkos::deep_copy(out, expected);
      Kokkos::deep_copy(Kokkos::subview(out, 300'000), 1000 + rounding);
      Kokkos::deep_copy(Kokkos::subview(out, 0), error);
    };
  });
}
TEAMTUNE_WORKLOAD(long_output).option("error", {5e-8, 2e-7}).option("rounding", {2e-8, 0});

// A deck holds a number of atoms, and after it anything.
void deck(CallProblem& problem) {
  problem.reads(problem.text("file"));
  int atoms = 0;
  std::ifstream(problem.text("file")) >> atoms;
  problem.found("atoms", atoms);
  const Vector out("out", atoms);
  problem.verify(out, 1.0);
  problem.tune([&](const Config& config) {
    misbehave(config.text("fault"));
    return [=] { Kokkos::deep_copy(out, 1.0); };
  });
}
TEAMTUNE_WORKLOAD(deck).texts("file", {"in.deck"}).option("fault", {"none", "segfault"});

void copy_nan(CallProblem& problem) {
  const Vector x("x", 4);
  const Vector y("y", 4);
  Kokkos::deep_copy(Kokkos::subview(x, 2), NAN);
  problem.verify(y, x);
  problem.tune([&](const Config& config) {
    return [=, form = config.text("form")] {
      for (int i = 0; i < 4; ++i) {
        if (i == 2 && form == "leaves_it") continue;
        Kokkos::deep_copy(Kokkos::subview(y, i), Kokkos::subview(x, form == "zeroes_it" ? 0 : i));
      }
    };
  });
}
TEAMTUNE_WORKLOAD(copy_nan).option("form", {"copies_it", "leaves_it", "zeroes_it"});

// Only element (0, 1) may be off. In memory, its error lies where the output has (0, 2).
void errors_by_columns(CallProblem& problem) {
  const Kokkos::View<double**, Kokkos::LayoutRight> out("out", 2, 3);
  const Kokkos::View<double**, Kokkos::LayoutLeft, Kokkos::HostSpace> errors("errors", 2, 3);
  errors(0, 1) = 1;
  problem.verify(out, 0.0, errors);
  problem.tune([&](const Config& config) {
    return [=, column = config.size("column")] {
      Kokkos::deep_copy(out, 0.0);
      Kokkos::deep_copy(Kokkos::subview(out, 0, column), 0.5);
    };
  });
}
TEAMTUNE_WORKLOAD(errors_by_columns).option("column", {1, 2});

// It has no options at all.
void fractions(CallProblem& problem) {
  const Vector out("out", 1);
  problem.verify(out, 1.0);
  problem.tune([&](const Config& config) {
    return [&] {
      if (problem.text("reads") == "late") config.size("size");
      Kokkos::deep_copy(out, 1.0);
    };
  });
}
TEAMTUNE_WORKLOAD(fractions)
    .shapes({{{"density", 1}, {"shift", 1}}, {{"density", 0.5}, {"shift", -2}}})
    .choice("reads", {"nothing", "late"});

// Each size has other data.
void parses_once(CallProblem& problem) {
  const auto size = problem.size("size");
  double first = 0;
  std::vector<double> numbers;
  make_once(file_stamp(problem.text("file")) + std::to_string(size), std::tie(first, numbers), [&] {
    std::ifstream(problem.text("file")) >> first;
    numbers.assign(size, first + static_cast<double>(size));
    std::ofstream(problem.text("file") + ".log", std::ios::app) << size << '\n';
  });
  problem.found("sum", std::accumulate(numbers.begin(), numbers.end(), first));
  const Vector out("out", 2);
  problem.verify(out, 1.0);
  problem.tune([&](const Config& config) {
    config.size("column");
    return [=] { Kokkos::deep_copy(out, 1.0); };
  });
}
TEAMTUNE_WORKLOAD(parses_once).texts("file", {"in.deck"}).sizes("size", {3, 1000}).option("column", {1, 2});

// Stands in for an editor that saves the deck at the moment named.
void edited_deck(CallProblem& problem) {
  const auto edit_if = [&](const char* moment) {
    if (problem.text("edited") == moment) std::ofstream("in.deck") << 50;
  };
  edit_if("after_the_plan");
  problem.reads("in.deck");
  edit_if("in_the_set_up");
  errors_by_columns(problem);
}
TEAMTUNE_WORKLOAD(edited_deck)
    .choice("edited", {"after_the_plan", "in_the_set_up"})
    .option("column", {1})
    .derive([](Settings& problem) {
      int atoms = 0;
      std::ifstream("in.deck") >> atoms;
      problem.set("atoms", atoms);
    });

void counts_plans(CallProblem& problem) { errors_by_columns(problem); }
TEAMTUNE_WORKLOAD(counts_plans).option("column", {1}).derive([](Settings& /*problem*/) {
  // The call keeps the shared library linked.
  if (const char* log = std::getenv("PLAN_LOG"); log != nullptr && test_library_version() > 0)
    std::ofstream(log, std::ios::app) << "planned\n";
});

}  // namespace teamtune::test
