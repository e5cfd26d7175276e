#include <fmt/format.h>

#include <teamtune/detail/mpi_spec.hpp>

#include "launch/declare.hpp"
#include "launch/exchange/variant.hpp"
#include "launch/pasting.hpp"
#include "launch/team/cpp.hpp"
#include "launch/team/space.hpp"
#include "mpi/exchange/algorithm.hpp"
#include "support/escape.hpp"

namespace teamtune {
namespace {

bool tunes_policy(const WorkloadSpec& spec) {
  return std::ranges::all_of(policy_axes(),
                             [&](const Axis& axis) { return find_axis(spec.config_axes, axis.name) != nullptr; });
}

class ExchangeKind final : public Kind {
 public:
  std::string name() const override { return "exchange"; }
  bool communicates() const override { return true; }
  std::vector<Axis> offered(const Backend& backend) const override { return offered_policy_axes(backend); }

  void declare(WorkloadSpec& spec) const override {
    spec.family = Family::mpi;
    spec.problem_axes = {{.name = "ranks", .values = {2}}, {.name = "repeats", .values = {}, .optional = true}};
    spec.config_axes = variant_axes();
  }

  void check_values(const WorkloadSpec& spec, const std::vector<Axis>& replaced) const override {
    const Axis* algorithms = find_axis(replaced, "algorithm");
    if (algorithms == nullptr || spec.collective.empty()) return;
    for (const Value& name : algorithms->values) require_algorithm(spec.collective, name.text());
  }

  Roles roles(const WorkloadSpec& spec, const Space& /*space*/, const Backend& backend) const override {
    Roles roles = tunes_policy(spec) ? team_roles(backend) : Roles();
    add_exchange_roles(roles);
    if (!spec.collective.empty()) roles.subgroup_axis = "algorithm";
    roles.repeats_axis = "repeats";
    if (spec.overlaps) roles.poll_axis = "test_calls";
    roles.cpp_note = "mpi_variant gives the variant in its comment once TEAMTUNE_TABLE names this run's table.json.";
    if (!spec.collective.empty())
      roles.cpp_note +=
          " An algorithm was checked on plain data only: load it with export --mpi-rules, which checks every other "
          "form, and never force it by a variable.";
    return roles;
  }

  std::string cpp(const WorkloadSpec& spec, const Settings& problem, const Measurement& finalist) const override {
    Settings query = problem;
    query.erase("ranks");
    const std::string lookup =
        fmt::format("auto variant = teamtune::mpi_variant(comm, {}, {});", cpp_string(spec.name), cpp_terms(query));
    if (!tunes_policy(spec)) return lookup + comment_on_rest(finalist.config, {});
    return lookup + '\n' + team_statements(spec, {}, finalist);
  }
};

}  // namespace

const Kind& detail::exchange_kind() {
  static const ExchangeKind kind;
  return kind;
}

Workload& Workload::algorithms(std::string collective) {
  spec_.collective = std::move(collective);
  for (Axis& axis : algorithm_axes()) declare_axis(spec_.config_axes, std::move(axis));
  return *this;
}

Workload& Workload::overlap() {
  spec_.overlaps = true;
  declare_axis(spec_.problem_axes, {.name = "compute", .kind = AxisKind::number, .values = {1}});
  return option("test_calls", {0, 4, 16});
}

}  // namespace teamtune
