#include <fmt/format.h>

#include <algorithm>
#include <charconv>
#include <cstring>
#include <span>
#include <teamtune/errors.hpp>
#include <teamtune/workload.hpp>

#include "cli/command_options.hpp"
#include "cli/commands.hpp"
#include "cli/config_file.hpp"
#include "cli/workloads.hpp"
#include "output/folder.hpp"
#include "run/command/tuning.hpp"
#include "run/plan/problems.hpp"
#include "run/supervisor/application.hpp"
#include "support/escape.hpp"
#include "support/text.hpp"

namespace teamtune {
namespace {

std::optional<std::uint64_t> whole_number(std::string_view text) {
  std::uint64_t number = 0;
  const auto [end, error] = std::from_chars(text.begin(), text.end(), number);
  return error == std::errc() && end == text.end() ? std::optional(number) : std::nullopt;
}

std::uint64_t parse_seed(const char* option, const std::string& text) {
  if (const auto seed = whole_number(text)) return *seed;
  throw InputError(fmt::format("{}: '{}' is not a whole number from 0 up", option, text));
}

Arguments overlay_axes(Arguments below, const Arguments& above) {
  const auto name = [](std::string_view axis) { return trim(axis.substr(0, axis.find('='))); };
  std::erase_if(below, [&](const std::string& axis) { return std::ranges::count(above, name(axis), name) > 0; });
  below.insert(below.end(), above.begin(), above.end());
  return below;
}

// Both 0 to N - 1 and 1 to N cover every problem once, so either kind of job array works.
Shard parse_shard(const char* option, const std::string& text) {
  const auto slash = text.find('/');
  const Value index = parse_number(text.substr(0, slash)).value_or(-1);
  const Value count = slash == std::string::npos ? 0 : parse_number(text.substr(slash + 1)).value_or(0);
  if (!index.is_integer() || !count.is_integer() || index < 0 || count < index || count < 1 || max_problems < count) {
    throw InputError(fmt::format("{}: '{}' is not I/N with I from 0 to N - 1, or from 1 to N", option, text));
  }
  return {.index = static_cast<int>(std::fmod(index.number(), count.number())),
          .count = static_cast<int>(count.number())};
}

// `gate` starts teamtune as it does any Google Benchmark program.
void answer_to_gate(Request& request, const std::filesystem::path& file) {
  if (file.filename() != "results.json" || std::filesystem::exists(file))
    throw InputError("--benchmark_out is how gate names a new folder's results.json; use --out DIR");
  request.gated = true;
  request.out = std::filesystem::absolute(file).parent_path();
}

// Kokkos answers a bad number with "stoi" or an abort, and only once a worker starts.
void check_kokkos_flag(const std::string& flag) {
  static constexpr auto counts = std::to_array<std::string_view>(
      {"threads", "num-threads", "numa", "device", "device-id", "ndevices", "num-devices"});
  const std::string name = flag.substr(0, flag.find('='));
  const std::string_view kind = std::string_view(name).substr(std::strlen("--kokkos-"));
  if (std::ranges::count(counts, kind) == 0) return;
  if (name == flag) throw InputError(fmt::format("{0} needs its number after '=', as in {0}=1", name));
  const std::string text = flag.substr(name.size() + 1);
  // These two may go on with a device to skip.
  const auto number = whole_number(text.substr(0, kind.ends_with("devices") ? text.find(',') : text.size()));
  const unsigned least = kind.ends_with("threads") ? 1 : 0;
  // Many more threads than this crash as they start.
  constexpr unsigned most = 4096;
  if (!number || *number < least || *number > most)
    throw InputError(fmt::format("{}: '{}' is not a whole number from {} to {}", name, printable(text), least, most));
}

// Returns the arguments that are left for us.
Arguments take_command_and_flags(const Arguments& arguments, Request& request) {
  auto dashes = std::ranges::find(arguments, "--");
  if (dashes != arguments.end()) {
    const Arguments rest(dashes + 1, arguments.end());
    if (rest.empty()) throw InputError("a command must follow --");
    // As for any program, -- may also just end the options.
    const auto is_workload = [](const std::string& name) {
      return std::ranges::count(workloads(), name, &Workload::name) > 0;
    };
    if (is_workload(rest.front()) || (request.command == "check" && dashes == arguments.begin())) {
      dashes = arguments.end();
    } else {
      request.application = rest;
    }
  }
  Arguments ours;
  for (const std::string& argument : std::span(arguments.begin(), dashes))
    (argument.starts_with("--kokkos-") ? request.kokkos_flags : ours).push_back(argument);
  std::ranges::for_each(request.kokkos_flags, check_kokkos_flag);
  return ours;
}

std::vector<double> parse_tolerance(const char* option, const std::string& text) {
  const auto comma = text.find(',');
  const auto relative = parse_number(text.substr(0, comma));
  const auto absolute = comma == std::string::npos ? 0 : parse_number(text.substr(comma + 1));
  if (!relative || !absolute || *relative < 0 || *relative >= 1 || *absolute < 0)
    throw InputError(fmt::format("{}: '{}' is not a share under 1, as in 1e-6, or that and an amount, as in 1e-6,1e-12",
                                 option, text));
  return {*relative, *absolute};
}

void require_fitting_options(const CLI::App& app, const Request& request) {
  const auto refuse = [&](std::initializer_list<const char*> names, const char* why) {
    for (const char* name : names) {
      if (const CLI::Option* option = app.get_option_no_throw(name); option != nullptr && option->count() > 0)
        throw InputError(fmt::format("{} {}", name, why));
    }
  };
  if (request.application.empty()) {
    refuse({"--time-from", "--rate-from", "--result-from", "--where", "--bitwise", "--any-results", "--rewrites",
            "--rewrites-nothing", "--shared-path"},
           "is for a command after --");
    return refuse({"--skip", "--tolerance", "--any-team-shape", "--simd-safe"},
                  "is for the sites of a command after --");
  }
  refuse({"--ranks", "--launcher"}, "is for workloads; put the launcher in the command, as in -- mpiexec -n 2 ./app");
  refuse({"--shard", "--profile", "--repeats", "--benchmark_out"}, "is for workloads, and not for a command after --");
  if (has_command_axes(request)) {
    refuse({"--skip", "--cache", "--any-team-shape", "--simd-safe"},
           "is for kernels, and not for a command with a {name}");
    if (!request.workloads.empty())
      throw InputError(
          fmt::format("a command with a {{name}} is tuned as a whole, so leave out '{}'", request.workloads.front()));
  } else {
    refuse({"--dry-run", "--where"}, "is not for the sites of a command");
  }
  if (!request.kokkos_flags.empty())
    throw InputError(request.kokkos_flags.front() + " would not reach the application; put it in the command");
}

// Naming no workload means all of them, which can take hours. A script that wrote an empty file did not mean that.
void check_choice_of_workloads(const ConfigFile& config, const Request& request) {
  if (config.name.empty() || !request.workloads.empty()) return;
  if (config.lists_no_workloads)
    throw InputError(config.name + " has an empty list of workloads; name some, or leave the list out to run all");
  if (request.command == "check" || !request.application.empty() || !request.profile.empty()) return;
  if (config.is_empty) {
    throw InputError(fmt::format("{} has no settings for {}; name some workloads, or leave --config out to run all",
                                 config.name, request.command));
  }
  if (is_speaker()) fmt::print(stderr, "note: {} names no workloads, so all of them run\n", config.name);
}

int measure_command(const std::string& command, CLI::App& app, const Arguments& arguments) {
  Request request;
  request.command = command;
  const Arguments ours = take_command_and_flags(arguments, request);

  Arguments file_axes;
  std::string out;
  std::string cache = "warm";
  std::string repeats;
  std::string gate_file;
  std::optional<std::size_t> challengers;
  if (command == "check") app.add_option("table", request.table, "A table file or a results folder")->required();
  app.add_option("workloads", request.workloads, "Workloads to run, or a command's sites; all when none is named");
  if (command == "check") {
    app.add_option("--challengers", challengers, "Other configs to try for each entry; 8, or under gate 0")
        ->check(CLI::Range(0, 100'000).description(""))
        ->type_name("N");
    add_parsed_option(app, "--threshold", request.threshold, parse_share, "5%", "By how much another config must win")
        ->type_name("SHARE");
  } else {
    app.add_option("--axis", request.axes,
                   "Replace an axis, as in rows=100,4Ki, cols=64:4096:x2 or cols=64:4096:auto; repeatable")
        ->type_name("NAME=VALUES")
        ->allow_extra_args(false);
    app.add_option("--file-axis", file_axes)->group("");
    app.add_option("--ranks", request.ranks,
                   "MPI ranks, 2 for an exchange by default; workloads without MPI are dealt out to them")
        ->check(CLI::Range(1, max_ranks).description(""))
        ->type_name("N");
    app.add_option("--profile", request.profile, "Take the collectives, their ranks and their sizes from this profile")
        ->type_name("DIR");
    app.add_option("--where", request.rules,
                   "Run only a command's configs that meet this, as in 'ranks*threads <= cores'")
        ->type_name("RULE")
        ->allow_extra_args(false);
    add_figure_options(app, request.figure);
    app.add_flag("--any-team-shape", request.any_team_shape,
                 "Promise that every site is right for any team size and vector length, in this build");
    app.add_flag("--simd-safe", request.simd_safe,
                 "Promise that neighbouring items share no memory at any site, in this build");
    app.add_option("--repeats", repeats, "Find the MPI variant for a program that repeats its exchange this often")
        ->type_name("N");
  }
  app.add_option("--benchmark_out", gate_file)->group("");
  app.add_option("--benchmark_out_format")->check(CLI::IsMember({"json"}))->group("");
  app.add_option("--benchmark_filter", request.filter)->group("");
  app.add_option("--out", out, "Results folder; one under teamtune-results by default")->type_name("DIR");
  add_parsed_option(app, "--seed", request.seed, parse_seed, "1", "Seeds the data and the order of configs")
      ->type_name("N");
  add_parsed_option(app, "--timeout", request.timeout_seconds, parse_duration, "10s",
                    "The most that one sample of a config may take")
      ->type_name("TIME");
  app.add_option("--cache", cache, "cold flushes the caches before every launch")
      ->check(CLI::IsMember({"warm", "cold"}))
      ->capture_default_str();
  add_launcher_option(app, request.launcher, "Starts the ranks, as in 'srun -n 8' or 'srun -n {ranks}'");
  add_parsed_option(app, "--shard", request.shard, parse_shard, "0/1", "Run only part I of N of the problems")
      ->type_name("I/N");
  if (command == "tune") {
    add_parsed_option(app, "--budget", request.budget_seconds, parse_duration, "",
                      "The most time for the whole command")
        ->type_name("TIME");
    add_strategy_option(app, request.random_search);
  }
  app.add_flag("--retry-failed", request.retry_failed, "Run the configs that crashed or timed out again");
  app.add_flag("--quick", request.quick, "Small problems and few samples, in one process");
  if (command != "check") {
    app.add_flag("--dry-run", request.dry_run, "Count the configs and measure nothing");
    app.add_flag("--details", request.details, "Print a paragraph for each problem, even when there are many");
  }
  app.add_option("--skip", request.skipped_launches, "Leave each site's first launches alone")
      ->check(CLI::Range(0, 1'000'000'000).description(""))
      ->type_name("N");
  app.add_option("--result-from", request.result_from, "Captures numbers that must agree with the default's")
      ->type_name("REGEX");
  app.add_flag("--any-results", request.any_results, "Accept whatever a command prints and writes")
      ->excludes("--result-from");
  add_parsed_option(app, "--tolerance", request.tolerance, parse_tolerance, "",
                    "How far a site's output, or a command's results, may be from the default's")
      ->type_name("SHARE[,AMOUNT]");
  app.add_flag("--bitwise", request.bitwise, "Keep only configs whose output has the same bits as the default's")
      ->excludes("--tolerance");
  add_file_options(app, request.files);
  ConfigFile config;
  add_config_option(app, command, config);
  app.footer(
      "With -- COMMAND... at the end, each {name} in the command is an axis that --axis gives values. Without any,\n"
      "this works on the kernels of an instrumented program, and on sites that are written by hand. Flags that start\n"
      "with --kokkos- go to Kokkos; write their values after '='.");
  parse(app, ours);
  request.axes = overlay_axes(std::move(file_axes), request.axes);
  require_fitting_options(app, request);
  check_choice_of_workloads(config, request);

  request.out = out;
  for (std::string& name : request.workloads) name = as_utf8(name);
  if (!gate_file.empty()) answer_to_gate(request, gate_file);
  if (command == "check" && !request.out.empty() &&
      (is_same_file(request.table, request.out) || is_same_file(request.table, request.out / "table.json")))
    throw InputError(request.table + " is the table to check and would be overwritten; choose another --out");
  request.challengers = challengers.value_or(request.gated ? 0 : 8);
  request.cold_cache = cache == "cold";
  if (!repeats.empty()) request.axes.push_back("repeats=" + repeats);
  request.has_timeout = app.count("--timeout") > 0;
  if (request.application.empty()) return measure_workloads(request);
  request.tunes_whole_runs = has_command_axes(request);
  return request.tunes_whole_runs ? run_command(request) : run_application(request);
}

}  // namespace

int sweep_command(CLI::App& app, const Arguments& arguments) { return measure_command("sweep", app, arguments); }

int tune_command(CLI::App& app, const Arguments& arguments) { return measure_command("tune", app, arguments); }

int check_command(CLI::App& app, const Arguments& arguments) { return measure_command("check", app, arguments); }

}  // namespace teamtune
