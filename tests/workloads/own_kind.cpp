// A whole kind of launch in one file, to show that nothing else has to know of it: a fill, cut into slices.

#include <teamtune/kernel_problem.hpp>

#include "launch/kernel_experiment.hpp"
#include "launch/kind.hpp"
#include "launch/space.hpp"

namespace teamtune::test {

class SlicedKind final : public Kind {
 public:
  static std::vector<Axis> axes() { return {{.name = "slices", .values = {1, 2, 3, 99}}}; }

  std::string name() const override { return "sliced"; }
  void declare(WorkloadSpec& spec) const override { spec.config_axes = axes(); }
  Roles roles(const WorkloadSpec& /*spec*/, const Space& /*space*/, const Backend& /*backend*/) const override {
    return {.kind = name(), .grid = {{.axis = "slices", .title = "Slices"}}, .grid_title = "Cuts"};
  }
  std::string cpp(const WorkloadSpec& /*spec*/, const Settings& /*problem*/,
                  const Measurement& finalist) const override {
    return "int slices = " + finalist.config.at("slices").text() + ';';
  }
};

class SlicedProblem : public KernelProblem {
 public:
  using KernelProblem::KernelProblem;

  static const Kind& kind() {
    static const SlicedKind sliced;
    return sliced;
  }

  void fill(const Kokkos::View<int*>& out) {
    const int size = out.extent_int(0);
    const auto examine = [&](const Settings& values, const Config& /*config*/) {
      if (values.at("slices").number() > size) throw Skip("a slice would be empty");
      return Examined();
    };
    const auto bind = [&](const Settings& config, const std::string& /*label*/) {
      return Bound{.launch = [=, slices = static_cast<int>(config.at("slices").number())] {
        for (int i = 0; i < slices; ++i)
          Kokkos::deep_copy(Kokkos::subview(out, std::make_pair(i * size / slices, (i + 1) * size / slices)), 1);
      }};
    };
    const SpaceRules rules{.own_axes = SlicedKind::axes(), .offered = {}, .examine = examine};
    tune_kernel(setup(), finished_spec(), [&] { return build_space(setup(), rules); }, bind);
  }
};

void sliced_fill(SlicedProblem& problem) {
  const Kokkos::View<int*> out("out", 10);
  problem.verify(out, 1);
  problem.fill(out);
}
TEAMTUNE_WORKLOAD(sliced_fill);

}  // namespace teamtune::test
