#pragma once

// Devices that are described, so that their rules are tested on any machine.

#include <gmock/gmock.h>

#include <algorithm>
#include <teamtune/errors.hpp>

#include "launch/policy_kind.hpp"
#include "measure/experiment.hpp"

namespace teamtune::test {

/// What Kokkos 4.6 reports on an H100.
inline Backend described_gpu() {
  return {.name = "Cuda",
          .gpu = "described",
          .concurrency = 132 * 2048,
          .vector_length_max = 32,
          .team_threads_max = 1024,
          .block_depth_max = 64,
          .scratch_max = {40 << 10, 20 << 20},
          .device_bytes = 80e9,
          .kokkos_version = {}};
}

/// One half of an MI250X, whose wavefronts have 64 lanes.
inline Backend described_amd_gpu() {
  Backend backend = described_gpu();
  backend.name = "HIP";
  backend.concurrency = 110 * 2048;
  backend.vector_length_max = 64;
  backend.block_depth_max = 1024;
  return backend;
}

inline Backend described_sycl_gpu() {
  Backend backend = described_gpu();
  backend.name = "SYCL";
  backend.team_threads_max = 512;
  return backend;
}

inline Backend described_cpu() {
  return {.name = "OpenMP",
          .gpu = {},
          .concurrency = 6,
          .team_threads_max = 6,
          .scratch_max = {32 << 10, 20 << 20},
          .kokkos_version = {}};
}

inline auto skips(const std::string& words) { return testing::ThrowsMessage<Skip>(testing::HasSubstr(words)); }

/// A workload of some kind that has no function, and the Setup of its one problem.
struct Declared {
  explicit Declared(const Kind& kind) : workload(spec_of(kind)) {}
  Declared(const Declared&) = delete;
  Declared& operator=(const Declared&) = delete;
  ~Declared() = default;

  static WorkloadSpec spec_of(const Kind& kind) {
    WorkloadSpec spec{.name = "declared", .run = {}, .kind = &kind};
    kind.declare(spec);
    return spec;
  }

  Space space(const Launch& launch, const Backend& backend) const {
    return kind_of(launch).space(setup, [&](const Config&) { return launch; }, backend);
  }

  Workload workload;
  Setup setup{.workload = &workload, .problem = {}, .replaced = {}, .use = {}};
};

/// The text of each config that can run.
inline std::vector<std::string> legal_configs(const Space& space) {
  std::vector<std::string> legal;
  for (const Candidate& candidate : space) {
    if (candidate.skip_reason.empty()) legal.push_back(candidate.config.text());
  }
  return legal;
}

inline const Candidate& candidate_of(const Space& space, const Settings& config) {
  return space.at(std::ranges::find(space, config, &Candidate::config) - space.begin());
}

}  // namespace teamtune::test
