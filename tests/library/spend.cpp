// spend SECONDS|forever: what a test's script has in place of sleep.

#include <string>

#include "simulated_clock.hpp"

int main(int /*argc*/, char** argv) {
  if (std::string(argv[1]) == "forever") teamtune::test::hang();
  teamtune::test::spend(std::stod(argv[1]));
}
