#include "cli/judging.hpp"

#include <fmt/format.h>

#include <iostream>
#include <map>

#include "compare/launch_files.hpp"
#include "output/folder.hpp"
#include "support/escape.hpp"
#include "support/files.hpp"
#include "support/text.hpp"

namespace teamtune {
namespace {

ComparisonFormat parse_format(const std::string& name) {
  using enum ComparisonFormat;
  const std::map<std::string, ComparisonFormat> formats{
      {"text", text}, {"json", json}, {"markdown", markdown}, {"junit", junit}};
  if (!formats.contains(name))
    throw InputError(fmt::format("unknown format '{}'; choose from text, json, markdown, junit", name));
  return formats.at(name);
}

}  // namespace

void add_threshold_option(CLI::App& app, double& threshold) {
  add_parsed_option(app, "--threshold", threshold, parse_share, "5%", "A smaller change is no regression")
      ->type_name("SHARE");
}

void add_filter_option(CLI::App& app, std::string& pattern) {
  app.add_option("--filter", pattern, "Only benchmarks whose names match")->type_name("REGEX");
}

void add_metric_option(CLI::App& app, Metric& metric) {
  const auto read = [](const char* /*option*/, const std::string& name) {
    return name == "real_time" ? Metric::real_time : Metric::cpu_time;
  };
  add_parsed_option(app, "--metric", metric, read, "real_time", "")->check(CLI::IsMember({"real_time", "cpu_time"}));
}

void add_weak_scaling_option(CLI::App& app, bool& scales_weakly) {
  app.add_flag("--weak-scaling", scales_weakly,
               "The profiles with more ranks or threads have a problem as much larger");
}

std::vector<LaunchResults> read_launches(const Arguments& paths, Metric metric, std::vector<std::string>& warnings,
                                         const std::function<void(const std::filesystem::path&)>& check) {
  const LaunchFiles found = find_launch_files(paths);
  for (const auto& [path, why] : found.left_out)
    warnings.push_back(fmt::format("{} is left out, since {}", path.string(), why));
  std::vector<LaunchResults> launches;
  for (const auto& file : found.files) {
    check(file);
    launches.push_back(read_launch(file, metric));
  }
  return launches;
}

void print_warnings(const std::vector<std::string>& warnings) {
  for (const std::string& warning : warnings) fmt::print(stderr, "warning: {}\n", printable(warning));
}

Judging::Judging(CLI::App& app, const Arguments& arguments) {
  std::string format_name = "text";
  Arguments files;
  add_threshold_option(app, criteria.threshold);
  app.add_option("--gross", criteria.gross,
                 "A slowdown by this factor fails even with one launch a side; by default 4.5 for times under 1 ms")
      ->check(CLI::Range(1.0, 1e6).description(""))
      ->type_name("FACTOR")
      ->capture_default_str();
  app.add_flag("--allow-undecided", criteria.allows_undecided,
               "Exit with 0 and not 3 when a row looks far slower without a verdict, or most rows are missing");
  add_filter_option(app, filter);
  add_metric_option(app, metric);
  app.add_option("--format", format_name, "text, json, markdown or junit")->type_name("FORMAT")->capture_default_str();
  app.add_option("--also", files, "Write another format to a file; repeatable")
      ->type_name("FORMAT=FILE")
      ->allow_extra_args(false);
  parse(app, arguments);

  criteria.is_gross_fixed = app.count("--gross") > 0;
  wanted = name_filter(filter);
  format = parse_format(format_name);
  for (const std::string& file : files) {
    const std::size_t equals = file.find('=');
    if (equals == std::string::npos) throw InputError(fmt::format("--also takes FORMAT=FILE, not '{}'", file));
    files_.emplace_back(parse_format(file.substr(0, equals)), file.substr(equals + 1));
    require_writable_output(files_.back().second);
    files_.back().second = std::filesystem::absolute(files_.back().second);
  }
}

void Judging::require_not_overwritten(const std::filesystem::path& input) const {
  for (const auto& [form, path] : files_) {
    if (is_same_file(input, path)) throw InputError(path.string() + " is one of the launches and would be overwritten");
  }
}

int Judging::conclude(const Comparison& comparison) const {
  print_warnings(comparison.warnings);
  std::cout << format_comparison(comparison, format) << std::flush;
  for (const auto& file : files_)
    replace_file(file.second, [&](std::ostream& out) { out << format_comparison(comparison, file.first); });
  if (comparison.status() == 2)
    throw InputError(fmt::format("nothing can be compared: no benchmark{} has a time on both sides",
                                 filter.empty() ? "" : " that --filter matches"));
  return comparison.status();
}

}  // namespace teamtune
