#include "compare/recorded_sides.hpp"

#include <algorithm>

#include "compare/programs.hpp"
#include "compare/renames.hpp"
#include "compare/scaling.hpp"
#include "journal/machine.hpp"

namespace teamtune {
namespace {

bool has_kernel_rows(const LaunchResults& launch) {
  return std::ranges::count(launch.observations, Subject::kernel, &Observation::subject) > 0;
}

// The first with kernels that is of the same program, or of any if the side has only one.
const LaunchResults* partner_of(const LaunchResults& launch, const std::vector<LaunchResults>& others) {
  const bool has_one_program =
      std::ranges::all_of(others, [&](const LaunchResults& other) { return other.program == others.front().program; });
  const auto found = std::ranges::find_if(others, [&](const LaunchResults& other) {
    return has_kernel_rows(other) && (has_one_program || other.program == launch.program);
  });
  return found != others.end() ? &*found : nullptr;
}

}  // namespace

void pair_renamed_kernels(std::vector<LaunchResults>& baseline, std::vector<LaunchResults>& candidate) {
  if (std::ranges::none_of(baseline, has_kernel_rows)) return;
  std::array originals{baseline, candidate};
  for (auto& launches : originals) shorten_programs(launches);
  for (const Side side : {baseline_side, candidate_side}) {
    for (std::size_t i = 0; i < originals.at(side).size(); ++i) {
      const LaunchResults* partner = partner_of(originals.at(side)[i], originals.at(1 - side));
      if (partner == nullptr) continue;
      std::array pair{*partner, *partner};
      pair.at(side) = originals.at(side)[i];
      pair_renamed_kernels(pair);
      (side == baseline_side ? baseline : candidate)[i].observations = std::move(pair.at(side).observations);
    }
  }
}

Comparison compare_recorded(std::array<std::vector<LaunchResults>, 2> sides, const Criteria& criteria,
                            const NameFilter& wanted, bool scales_weakly) {
  const std::optional<Scaling> scaling = Scaling::between(sides);
  pair_renamed_kernels(sides[baseline_side], sides[candidate_side]);
  for (auto& launches : sides) {
    for (LaunchResults& launch : launches) {
      std::erase_if(launch.observations, [&](const Observation& observed) {
        return observed.name != command_row && !wanted(observed.name);
      });
      // They are meant to differ.
      for (const char* fact : {world_fact, threads_fact, nodes_fact}) {
        if (scaling) launch.machine.erase(fact);
      }
    }
  }
  const std::vector<std::string> warnings = tell_programs_apart(sides);
  Evidence evidence;
  for (const Side side : {baseline_side, candidate_side}) {
    for (const LaunchResults& launch : sides.at(side)) evidence.add(side, launch);
  }
  Comparison comparison = compare(evidence, criteria);
  comparison.warnings.insert(comparison.warnings.begin(), warnings.begin(), warnings.end());
  if (scaling) scaling->rate(comparison, scales_weakly);
  return comparison;
}

}  // namespace teamtune
