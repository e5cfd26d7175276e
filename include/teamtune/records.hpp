#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <teamtune/settings.hpp>
#include <vector>

namespace teamtune {

enum class Status { ok, skipped, wrong, crashed, timeout };

std::string_view to_string(Status status);
/// Throws InputError for an unknown word.
Status parse_status(std::string_view word);

/// Everything that must be equal for two timings to be comparable: hardware, build and method.
struct Machine {
  std::string id;
  Settings facts;
  std::vector<std::string> warnings;
};

/// One problem of one workload on one machine.
struct ProblemId {
  std::string machine;
  std::string workload;
  Settings problem;

  std::string key() const { return machine + '\n' + workload + '\n' + problem.key(); }
  /// As in "gemv rows=64 cols=8".
  std::string text() const { return problem.empty() ? workload : workload + ' ' + problem.text(); }
};

/// What one launch has to do at the least; zero where the workload does not say.
struct Work {
  double bytes = 0;
  double flops = 0;
};

struct Measurement {
  Settings config;
  Status status = Status::ok;
  std::string reason{};
  /// One time per sample, each the mean of `batch` launches.
  std::vector<double> seconds{};
  std::int64_t batch = 1;
  /// What AUTO resolved to, scratch and token memory, MPI stage times.
  Settings facts{};
};

/// The finalists and the default, measured again in turns: sample i of each comes from round i.
using Confirmation = std::vector<Measurement>;

}  // namespace teamtune
