#pragma once

#include <filesystem>
#include <vector>

#include "cli/arguments.hpp"
#include "compare/comparison.hpp"

namespace teamtune {

void add_threshold_option(CLI::App& app, double& threshold);
void add_filter_option(CLI::App& app, std::string& pattern);
void add_metric_option(CLI::App& app, Metric& metric);
void add_weak_scaling_option(CLI::App& app, bool& scales_weakly);

/// Each launch that `paths` name, after `check` has seen its file. Adds a warning for each file that is left out.
std::vector<LaunchResults> read_launches(const Arguments& paths, Metric metric, std::vector<std::string>& warnings,
                                         const std::function<void(const std::filesystem::path&)>& check);

void print_warnings(const std::vector<std::string>& warnings);

/// The options that `compare`, `gate` and `bisect` share, and the output that they ask for.
class Judging {
 public:
  /// Adds the options to `app` and parses. All are checked here, before any time is spent.
  Judging(CLI::App& app, const Arguments& arguments);

  void require_not_overwritten(const std::filesystem::path& input) const;
  /// Prints and writes it, and returns its status. Throws InputError when that is 2.
  int conclude(const Comparison& comparison) const;

  Criteria criteria;
  std::string filter;
  NameFilter wanted;
  Metric metric = Metric::real_time;
  ComparisonFormat format;

 private:
  std::vector<std::pair<ComparisonFormat, std::filesystem::path>> files_;
};

}  // namespace teamtune
