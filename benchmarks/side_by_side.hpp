#pragma once

#include <algorithm>
#include <cstdio>
#include <optional>
#include <teamtune/errors.hpp>

#include "common.hpp"
#include "measure/sampling.hpp"
#include "measure/speedup.hpp"
#include "platform/runtime.hpp"
#include "run/worker/setup.hpp"
#include "table/table.hpp"

namespace teamtune::benchmarks {

/// The samples of each winner on `entry`'s problem, taken in turns on the same data, and then those of a config that
/// was `looked_up`. As in an application, that one gives way to the default where it is illegal.
inline std::vector<std::vector<double>> side_by_side(const Entry& entry, const std::vector<Settings>& winners,
                                                     const std::optional<Settings>& looked_up = std::nullopt) {
  const Workload& workload = *std::find_if(workloads().begin(), workloads().end(),
                                           [&](const Workload& one) { return one.name() == entry.id.workload; });
  std::vector<std::vector<double>> samples;
  with_experiment({}, {.workload = &workload}, entry.id.problem, [&](Experiment& experiment, Setup& /*setup*/) {
    std::vector<std::function<double()>> samplers;
    const auto add = [&](const Settings& config) {
      Settings whole = workload.default_config();
      whole.update(config);
      const std::shared_ptr<Trial> trial = experiment.prepare(whole);
      samplers.emplace_back([trial, seconds = entry.best.seconds] {
        trial->run(settling_launches(seconds, !backend().gpu.empty()));
        return trial->run(batch_for(seconds, 1e-3));
      });
    };
    try {
      std::ranges::for_each(winners, add);
    } catch (const Skip& skip) {
      throw InputError("a winner of " + entry.id.text() + " cannot run here: " + skip.what());
    }
    try {
      if (looked_up) add(*looked_up);
    } catch (const Skip&) {
      add({});
    }
    samples = interleave(samplers, 30);
  });
  return samples;
}

/// Ends a line with a ratio's interval, as percentages lost.
inline void print_interval(const Ratio& ratio) {
  std::printf(" (%+.1f to %+.1f)\n", 100 * (ratio.low - 1), 100 * (ratio.high - 1));
}

}  // namespace teamtune::benchmarks
