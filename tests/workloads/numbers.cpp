// Outputs of the rarer types of number, in which the config `off=1` is wrong in one element.

#include <teamtune/call.hpp>

namespace teamtune::test {

template <class Number>
void fill_with(CallProblem& problem, Number right, Number wrong) {
  const Kokkos::View<Number*, Kokkos::HostSpace> out("out", 2000);
  problem.verify(out, right);
  problem.tune([&](const Config& config) {
    return [=, last = config.size("off") == 1 ? wrong : right] {
      std::fill_n(out.data(), out.size(), right);
      out(1999) = last;
    };
  });
}

void rare_numbers(CallProblem& problem) {
  const std::string type = problem.text("type");
  constexpr long double huge = std::numeric_limits<long double>::max() / 4;
  if (type == "bool") fill_with(problem, true, false);
  if (type == "short") fill_with<std::int16_t>(problem, 1, 257);
  if (type == "unsigned") fill_with(problem, 4'000'000'000U, 4'000'000'001U);
  if (type == "long_double") fill_with(problem, huge, 1.01L * huge);
}
TEAMTUNE_WORKLOAD(rare_numbers).choices("type", {"bool", "short", "unsigned", "long_double"}).option("off", {0, 1});

}  // namespace teamtune::test
