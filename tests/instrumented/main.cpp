// With this header first, Kokkos defines parallel_for without Kokkos_Core.hpp. These files may be compiled as one.
#include <Kokkos_Graph.hpp>
#include <map>

#include "modes.hpp"

int main(int argc, char** argv) {
  using namespace unedited;
  if (argc == 1) {
    static const Kokkos::ScopeGuard until_the_end;
    static const Lifelong lifelong;
    return 0;
  }
  const Kokkos::ScopeGuard kokkos(argc, argv);
  const std::map<std::string, void (*)(const Arguments&)> modes{{"loops", loops},
                                                                {"reductions", reductions},
                                                                {"others", others},
                                                                {"nested_views", nested_views},
                                                                {"members", members},
                                                                {"far_views", far_views},
                                                                {"rewrites", rewrites},
                                                                {"foreign", foreign},
                                                                {"counted", counted},
                                                                {"wrapped", wrapped},
                                                                {"shares", shares},
                                                                {"cells", cells},
                                                                {"neighbours", neighbours},
                                                                {"ghosts", ghosts},
                                                                {"empty_views", empty_views},
                                                                {"far_pool", far_pool}};
  const auto mode = modes.find(argv[1]);
  if (mode == modes.end()) return 2;
  mode->second({argv + 2, argv + argc});
}
