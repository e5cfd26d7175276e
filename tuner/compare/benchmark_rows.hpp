#pragma once

#include <nlohmann/json.hpp>
#include <string>
#include <utility>
#include <vector>

#include "compare/launch_results.hpp"

namespace teamtune {

/// One element of "benchmarks".
struct BenchmarkRow {
  std::string name;
  /// "mean", "stddev" and so on; empty for a repetition.
  std::string aggregate;
  /// Files from before version 1.5 do not say which rows are aggregates.
  bool may_be_aggregate = false;
  /// Tells apart two benchmarks that were registered under one name.
  std::pair<int, int> registration;
  Observation observed;
  bool has_time = false;
};

struct BenchmarkFile {
  nlohmann::json context;
  /// All but those of a fitted complexity, which is not a time.
  std::vector<BenchmarkRow> rows;
};

/// Reads Google Benchmark's own fields, whatever the counters beside them are called. `metric` names the field with the
/// time. Throws InputError.
BenchmarkFile parse_benchmark_file(const std::string& strict_json, const char* metric);

}  // namespace teamtune
