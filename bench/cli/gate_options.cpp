#include "cli/gate_options.hpp"

#include <fmt/format.h>

#include "cli/command_options.hpp"
#include "platform/clock.hpp"
#include "support/text.hpp"

namespace teamtune {

GateOptions::GateOptions(CLI::App& app) {
  add_parsed_option(app, "--budget", budget, parse_duration, "5m", "The most time for a whole gate")->type_name("TIME");
  add_parsed_option(app, "--min-time", min_seconds, parse_duration, "20ms",
                    "For each benchmark in each launch, unless the command sets its own")
      ->type_name("TIME");
  app.add_option("--measure", what,
                 "benchmarks (of teamtune or a Google Benchmark program), or any program's wall time or Kokkos kernels")
      ->check(CLI::IsMember({"benchmarks", "wall", "kernels"}));
  add_figure_options(app, figure);
  add_file_options(app, files);
}

GateMeasure GateOptions::measure(Metric metric) const {
  using enum GateMeasure::What;
  const OwnFigure time(figure);
  const auto chosen = what == "kernels" ? kernels : (what == "wall" || time ? wall : benchmarks);
  if (what == "benchmarks" && chosen != benchmarks)
    throw InputError(fmt::format("{} is not for --measure benchmarks", time.option()));
  if (chosen != benchmarks && metric == Metric::cpu_time)
    throw InputError("--metric cpu_time is only for --measure benchmarks");
  return {.what = chosen, .metric = metric, .min_seconds = min_seconds, .time = time};
}

Comparison GateOptions::run(GateCommands& commands, const Criteria& criteria, const NameFilter& wanted,
                            bool shows_start) const {
  const double start = seconds_now();
  const double deadline = start + budget;
  double shown = start;
  return run_gate(
      {.criteria = criteria,
       .wanted = wanted,
       .seed = 1,
       .launch = [&](Side side,
                     const Arguments& selectors) { return commands.launch(side, selectors, deadline - seconds_now()); },
       .seconds_left = [&] { return deadline - seconds_now(); },
       .on_round =
           [&](std::size_t rounds, std::size_t undecided) {
             if ((rounds > 1 || !shows_start) && seconds_now() < shown + 10) return;
             shown = seconds_now();
             fmt::print(stderr, "round {}, {}: {} undecided\n", rounds, format_seconds(shown - start), undecided);
           }});
}

}  // namespace teamtune
