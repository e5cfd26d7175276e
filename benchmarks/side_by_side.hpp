#pragma once

#include <algorithm>
#include <teamtune/errors.hpp>
#include <teamtune/sampling.hpp>
#include <teamtune/table.hpp>

#include "common.hpp"
#include "worker/setup.hpp"

namespace teamtune::benchmarks {

/// The samples of each config on `entry`'s problem, taken in turns on the same data. As in an application, a config
/// that is illegal there gives way to the default.
inline std::vector<std::vector<double>> side_by_side(const Entry& entry, const std::vector<Settings>& configs) {
  const Workload& workload = *std::find_if(workloads().begin(), workloads().end(),
                                           [&](const Workload& one) { return one.name() == entry.id.workload; });
  std::vector<std::vector<double>> samples;
  with_experiment({}, {.workload = &workload}, entry.id.problem, [&](Experiment& experiment, Setup& /*setup*/) {
    std::vector<std::function<double()>> samplers;
    for (const Settings& config : configs) {
      Settings whole = workload.default_config();
      whole.update(config);
      std::shared_ptr<Trial> trial;
      try {
        trial = experiment.prepare(whole);
      } catch (const Skip&) {
        trial = experiment.prepare(workload.default_config());
      }
      samplers.emplace_back([trial, batch = batch_for(entry.best.seconds, 1e-3)] {
        trial->run(1);
        return trial->run(batch);
      });
    }
    samples = interleave(samplers, 30);
  });
  return samples;
}

}  // namespace teamtune::benchmarks
