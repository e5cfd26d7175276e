#include <map>

#include "modes.hpp"

int main(int argc, char** argv) {
  using namespace sites;
  const std::map<std::string, void (*)(const Arguments&)> modes{{"in_place", in_place},
                                                                {"reductions", reductions},
                                                                {"policies", policies},
                                                                {"words", words},
                                                                {"own_policy", own_policy},
                                                                {"atomics", atomics},
                                                                {"erratic", erratic},
                                                                {"undeclared", undeclared},
                                                                {"faulty", faulty},
                                                                {"far_scribble", far_scribble},
                                                                {"one_label", one_label},
                                                                {"sizes", sizes},
                                                                {"late_start", late_start},
                                                                {"huge", huge},
                                                                {"ranks", ranks},
                                                                {"side_by_side", side_by_side},
                                                                {"cancelling", cancelling},
                                                                {"doubled", doubled},
                                                                {"teams", teams},
                                                                {"owners", owners},
                                                                {"orders", orders},
                                                                {"second_thread", second_thread},
                                                                {"planted", planted},
                                                                {"lattice", lattice},
                                                                {"grid", grid},
                                                                {"solver", solver},
                                                                {"crowd", crowd},
                                                                {"beside", beside}};
  const Kokkos::ScopeGuard kokkos(argc, argv);
  try {
    modes.at(argv[1])({argv + 2, argv + argc});
  } catch (const teamtune::InputError& error) {
    std::printf("threw: %s\n", error.what());
  }
}
