#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cctype>
#include <teamtune/detail/kinds.hpp>

#include "launch/kernel_experiment.hpp"
#include "launch/kind.hpp"
#include "launch/space.hpp"
#include "platform/guard.hpp"
#include "support/escape.hpp"

namespace teamtune::detail {
namespace {

// The prefix keeps an axis called "default" or "2d" a name.
std::string variable_for(std::string axis) {
  std::ranges::replace_if(axis, [](unsigned char letter) { return letter >= 128 || std::isalnum(letter) == 0; }, '_');
  return "tuned_" + axis;
}

class CallKind final : public Kind {
 public:
  std::string name() const override { return "call"; }
  void declare(WorkloadSpec& /*spec*/) const override {}

  Roles roles(const WorkloadSpec& spec, const Space& space, const Backend& /*backend*/) const override {
    return {.kind = name(), .grid = grid_of_options(spec, space), .grid_title = "The call's options"};
  }

  std::string cpp(const WorkloadSpec& /*spec*/, const Settings& /*problem*/,
                  const Measurement& finalist) const override {
    std::vector<std::string> lines;
    for (const auto& [axis, value] : finalist.config)
      lines.push_back(fmt::format("const auto {} = {};", variable_for(axis), cpp_value(value)));
    return fmt::to_string(fmt::join(lines, "\n"));
  }
};

}  // namespace

const Kind& call_kind() {
  static const CallKind kind;
  return kind;
}

void tune_call(const Setup& setup, const KernelSpec& spec, const CallFactory& factory) {
  const CallFactory build = guarded(factory);
  const auto examine = [&](const Settings& /*values*/, const Config& config) {
    build(config);
    return Examined();
  };
  // The call may hold a reference to its Config.
  const auto bind = [&](const Settings& values, const std::string& /*label*/) {
    const auto config = std::make_shared<const Config>(values, std::nullopt);
    return Bound{.launch = [config, call = build(*config)] { call(); }};
  };
  tune_kernel(
      setup, spec, [&] { return build_space(setup, {.own_axes = {}, .offered = {}, .examine = examine}); }, bind);
}

}  // namespace teamtune::detail
