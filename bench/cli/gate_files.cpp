#include "cli/gate_files.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <charconv>
#include <iterator>
#include <map>
#include <teamtune/errors.hpp>

#include "recorded/unpacked_file.hpp"
#include "support/json.hpp"

namespace teamtune {
namespace {

bool has_text(const std::filesystem::path& path) {
  std::error_code absent;
  return std::filesystem::file_size(path, absent) > 0 && !absent;
}

// The name under which each rank wrote, of those that wrote anything.
std::map<int, std::string> files_by_rank(const std::filesystem::path& file) {
  std::map<int, std::string> files;
  const std::string prefix = file.filename();
  for (const auto& entry : std::filesystem::directory_iterator(file.parent_path())) {
    const std::string whole = entry.path().filename();
    const std::string name = whole.substr(0, whole.find('~'));
    if (!name.starts_with(prefix) || !has_text(entry)) continue;
    int rank = 0;
    const char* end = name.data() + name.size();
    if (name == prefix || std::from_chars(name.data() + prefix.size() + 1, end, rank).ptr == end)
      files[rank] = file.parent_path() / name;
  }
  return files;
}

// Of all the programs that the command ran on it.
LaunchResults read_rank(const std::string& file, Metric metric) {
  LaunchResults results;
  const auto add = [&](const std::string& name) {
    LaunchResults next = decode_launch(read_unpacked(name), metric);
    std::ranges::move(next.observations, std::back_inserter(results.observations));
    if (results.machine.empty()) results.machine = next.machine;
    if (results.warning.empty()) results.warning = next.warning;
  };
  for (int number = 1; has_text(fmt::format("{}~{}", file, number)); ++number) add(fmt::format("{}~{}", file, number));
  // The last program leaves it empty when none of its benchmarks was asked for.
  if (results.observations.empty() || has_text(file)) add(file);
  number_namesakes(results.observations);
  return results;
}

void add_errors_of_rank(LaunchResults& launch, const LaunchResults& other, int rank) {
  for (const Observation& observed : other.observations) {
    if (observed.cause.empty() || observed.skipped || observed.cause == no_time_cause) continue;
    const std::string name = observed.name + " (other ranks)";
    const auto is_told = [&](const Observation& known) {
      return known.name == name || (known.name == observed.name && !known.cause.empty());
    };
    if (std::ranges::any_of(launch.observations, is_told)) continue;
    launch.observations.push_back(
        {.name = name, .selector = observed.selector, .cause = fmt::format("on rank {}: {}", rank, observed.cause)});
  }
}

}  // namespace

LaunchResults read_gate_files(const std::filesystem::path& file, Metric metric, const std::string& subject) {
  auto files = files_by_rank(file);
  if (files.empty() && !std::filesystem::exists(file)) {
    throw InputError(
        subject +
        " wrote no results; it has to be teamtune or a Google Benchmark program, and to get the flags added at its "
        "end. For any other program, give --measure wall, --measure kernels or --time-from REGEX");
  }
  const std::string first = files.empty() ? file.string() : files.extract(files.begin()).mapped();
  LaunchResults results = in_file(subject + "'s results", [&] { return read_rank(first, metric); });
  if (!results.warning.empty()) results.warning = "a launch's results: " + results.warning;
  for (const auto& [rank, name] : files) {
    try {
      add_errors_of_rank(results, read_rank(name, metric), rank);
    } catch (const InputError& error) {
      if (results.warning.empty())
        results.warning = fmt::format("rank {}'s results were not looked at for errors: {}", rank, error.what());
    }
  }
  return results;
}

}  // namespace teamtune
