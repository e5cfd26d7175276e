#include "cli/commands.hpp"
#include "cli/gate_options.hpp"
#include "compare/recorded_sides.hpp"
#include "platform/process/process.hpp"

namespace teamtune {

int compare_command(CLI::App& app, const Arguments& arguments) {
  std::array<Arguments, 2> paths;
  bool scales_weakly = false;
  app.add_option("--baseline", paths[baseline_side],
                 "Google Benchmark JSON, a results folder or a profile for each launch")
      ->type_name("PATH")
      ->required();
  app.add_option("--candidate", paths[candidate_side], "The same for the new build")->type_name("PATH")->required();
  add_weak_scaling_option(app, scales_weakly);
  const Judging judging(app, arguments);

  std::array<std::vector<LaunchResults>, 2> launches;
  std::vector<std::string> warnings;
  for (const Side side : {baseline_side, candidate_side}) {
    launches.at(side) = read_launches(paths.at(side), judging.metric, warnings,
                                      [&](const auto& file) { judging.require_not_overwritten(file); });
  }
  Comparison comparison = compare_recorded(std::move(launches), judging.criteria, judging.wanted, scales_weakly);
  comparison.warnings.insert(comparison.warnings.begin(), warnings.begin(), warnings.end());
  return judging.conclude(comparison);
}

int gate_command(CLI::App& app, const Arguments& arguments) {
  std::array<std::string, 2> commands;
  app.add_option("--baseline", commands[baseline_side], "A shell command")->type_name("COMMAND")->required();
  app.add_option("--candidate", commands[candidate_side], "The same for the new build")
      ->type_name("COMMAND")
      ->required();
  GateOptions options(app);
  const Judging judging(app, arguments);

  GateCommands runner(commands, options.measure(judging.metric), options.files);
  input_file();
  catch_stop_signals();
  const int status = judging.conclude(options.run(runner, judging.criteria, judging.wanted, true));
  runner.publish_files();
  return status;
}

}  // namespace teamtune
