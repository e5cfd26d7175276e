#include <fmt/format.h>

#include <iostream>
#include <map>
#include <teamtune/errors.hpp>

#include "cli/command_options.hpp"
#include "cli/commands.hpp"
#include "cli/gate_commands.hpp"
#include "compare/gate.hpp"
#include "compare/launch_files.hpp"
#include "compare/programs.hpp"
#include "output/folder.hpp"
#include "platform/clock.hpp"
#include "platform/process/process.hpp"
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

// The options that `compare` and `gate` share, and the output that they ask for.
class Judging {
 public:
  /// Adds the options to `app` and parses. All are checked here, before any time is spent.
  Judging(CLI::App& app, const Arguments& arguments) {
    std::string time = "real_time";
    std::string format = "text";
    Arguments files;
    add_parsed_option(app, "--threshold", criteria.threshold, parse_share, "5%", "A smaller change is no regression")
        ->type_name("SHARE");
    app.add_option("--gross", criteria.gross,
                   "A slowdown by this factor fails even with one launch a side; by default 4.5 for times under 1 ms")
        ->check(CLI::Range(1.0, 1e6).description(""))
        ->type_name("FACTOR")
        ->capture_default_str();
    app.add_flag("--allow-undecided", criteria.allows_undecided,
                 "Exit with 0 and not 3 when a row looks far slower without a verdict, or most rows are missing");
    app.add_option("--filter", filter_, "Only benchmarks whose names match")->type_name("REGEX");
    app.add_option("--metric", time)->check(CLI::IsMember({"real_time", "cpu_time"}))->capture_default_str();
    app.add_option("--format", format, "text, json, markdown or junit")->type_name("FORMAT")->capture_default_str();
    app.add_option("--also", files, "Write another format to a file; repeatable")
        ->type_name("FORMAT=FILE")
        ->allow_extra_args(false);
    parse(app, arguments);

    criteria.is_gross_fixed = app.count("--gross") > 0;
    wanted = name_filter(filter_);
    metric = time == "real_time" ? Metric::real_time : Metric::cpu_time;
    format_ = parse_format(format);
    for (const std::string& file : files) {
      const std::size_t equals = file.find('=');
      if (equals == std::string::npos) throw InputError(fmt::format("--also takes FORMAT=FILE, not '{}'", file));
      files_.emplace_back(parse_format(file.substr(0, equals)), file.substr(equals + 1));
      require_writable_output(files_.back().second);
    }
  }

  void require_not_overwritten(const std::filesystem::path& input) const {
    for (const auto& [format, path] : files_) {
      if (is_same_file(input, path))
        throw InputError(path.string() + " is one of the launches and would be overwritten");
    }
  }

  int conclude(const Comparison& comparison) const {
    for (const std::string& warning : comparison.warnings) fmt::print(stderr, "warning: {}\n", printable(warning));
    std::cout << format_comparison(comparison, format_) << std::flush;
    for (const auto& file : files_)
      replace_file(file.second, [&](std::ostream& out) { out << format_comparison(comparison, file.first); });
    if (comparison.status() == 2)
      throw InputError(fmt::format("nothing can be compared: no benchmark{} has a time on both sides",
                                   filter_.empty() ? "" : " that --filter matches"));
    return comparison.status();
  }

  Criteria criteria;
  NameFilter wanted;
  Metric metric;

 private:
  std::string filter_;
  ComparisonFormat format_;
  std::vector<std::pair<ComparisonFormat, std::filesystem::path>> files_;
};

}  // namespace

int compare_command(CLI::App& app, const Arguments& arguments) {
  std::array<Arguments, 2> paths;
  app.add_option("--baseline", paths[baseline_side], "Google Benchmark JSON or a results folder for each launch")
      ->type_name("PATH")
      ->required();
  app.add_option("--candidate", paths[candidate_side], "The same for the new build")->type_name("PATH")->required();
  const Judging judging(app, arguments);

  std::array<std::vector<LaunchResults>, 2> launches;
  std::vector<std::string> warnings;
  for (const Side side : {baseline_side, candidate_side}) {
    const LaunchFiles found = find_launch_files(paths.at(side));
    for (const auto& [path, why] : found.left_out)
      warnings.push_back(fmt::format("{} is left out, since {}", path.string(), why));
    for (const auto& file : found.files) {
      judging.require_not_overwritten(file);
      LaunchResults& launch = launches.at(side).emplace_back(read_launch(file, judging.metric));
      std::erase_if(launch.observations, [&](const Observation& observed) { return !judging.wanted(observed.name); });
    }
  }
  std::ranges::copy(tell_programs_apart(launches), std::back_inserter(warnings));

  Evidence evidence;
  for (const Side side : {baseline_side, candidate_side}) {
    for (const LaunchResults& launch : launches.at(side)) evidence.add(side, launch);
  }
  Comparison comparison = compare(evidence, judging.criteria);
  comparison.warnings.insert(comparison.warnings.begin(), warnings.begin(), warnings.end());
  return judging.conclude(comparison);
}

int gate_command(CLI::App& app, const Arguments& arguments) {
  std::array<std::string, 2> commands;
  double budget = 0;
  double min_seconds = 0;
  std::string measure;
  FigureOptions figure_options;
  app.add_option("--baseline", commands[baseline_side], "A shell command")->type_name("COMMAND")->required();
  app.add_option("--candidate", commands[candidate_side], "The same for the new build")
      ->type_name("COMMAND")
      ->required();
  add_parsed_option(app, "--budget", budget, parse_duration, "5m", "The most time for the whole gate")
      ->type_name("TIME");
  add_parsed_option(app, "--min-time", min_seconds, parse_duration, "20ms",
                    "For each benchmark in each launch, unless the command sets its own")
      ->type_name("TIME");
  app.add_option("--measure", measure,
                 "benchmarks (of teamtune or a Google Benchmark program), or any program's wall time or Kokkos kernels")
      ->check(CLI::IsMember({"benchmarks", "wall", "kernels"}));
  add_figure_options(app, figure_options);
  FileOptions files;
  add_file_options(app, files);
  const Judging judging(app, arguments);
  using enum GateMeasure::What;
  const OwnFigure figure(figure_options);
  const auto what = measure == "kernels" ? kernels : (measure == "wall" || figure ? wall : benchmarks);
  if (measure == "benchmarks" && what != benchmarks)
    throw InputError(fmt::format("{} is not for --measure benchmarks", figure.option()));
  if (what != benchmarks && judging.metric == Metric::cpu_time)
    throw InputError("--metric cpu_time is only for --measure benchmarks");

  const double start = seconds_now();
  const double deadline = start + budget;
  GateCommands runner(commands, {.what = what, .metric = judging.metric, .min_seconds = min_seconds, .time = figure},
                      files);
  input_file();
  catch_stop_signals();
  double shown = start;
  const Comparison comparison = run_gate(
      {.criteria = judging.criteria,
       .wanted = judging.wanted,
       .seed = 1,
       .launch = [&](Side side,
                     const Arguments& selectors) { return runner.launch(side, selectors, deadline - seconds_now()); },
       .seconds_left = [&] { return deadline - seconds_now(); },
       .on_round =
           [&](std::size_t rounds, std::size_t undecided) {
             if (rounds > 1 && seconds_now() < shown + 10) return;
             shown = seconds_now();
             fmt::print(stderr, "round {}, {}: {} undecided\n", rounds, format_seconds(shown - start), undecided);
           }});
  const int status = judging.conclude(comparison);
  runner.publish_files();
  return status;
}

}  // namespace teamtune
