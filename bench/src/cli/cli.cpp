#include <fmt/format.h>

#include <CLI/CLI.hpp>
#include <algorithm>
#include <array>
#include <charconv>
#include <csignal>
#include <teamtune/errors.hpp>
#include <teamtune/main.hpp>
#include <teamtune/text.hpp>

#include "cli/list.hpp"
#include "cli/toml_config.hpp"
#include "run/supervisor.hpp"
#include "run/worker.hpp"

namespace teamtune {
namespace {

using Arguments = std::vector<std::string>;

void parse(CLI::App& app, Arguments arguments) {
  std::ranges::reverse(arguments);
  app.parse(arguments);
}

std::uint64_t parse_seed(const std::string& text) {
  std::uint64_t seed = 0;
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), seed);
  if (error != std::errc() || end != text.data() + text.size())
    throw InputError(fmt::format("--seed: '{}' is not a whole number from 0 up", text));
  return seed;
}

Arguments overlay_axes(Arguments below, const Arguments& above) {
  const auto name = [](std::string_view axis) { return trim(axis.substr(0, axis.find('='))); };
  std::erase_if(below, [&](const std::string& axis) { return std::ranges::count(above, name(axis), name) > 0; });
  below.insert(below.end(), above.begin(), above.end());
  return below;
}

int list_command(CLI::App& app, const Arguments& arguments) {
  bool as_json = false;
  app.add_flag("--json", as_json, "Print JSON");
  parse(app, arguments);
  list_workloads(as_json);
  return 0;
}

int measure_command(const std::string& command, CLI::App& app, const Arguments& arguments) {
  RunOptions options;
  options.command = command;
  Arguments ours;
  for (const std::string& argument : arguments)
    (argument.starts_with("--kokkos-") ? options.kokkos_flags : ours).push_back(argument);

  Arguments file_axes;
  std::string out;
  std::string seed = "1";
  std::string timeout = "10s";
  std::string cache = "warm";
  app.add_option("workloads", options.workloads, "Workloads to run; all of them when none is named");
  app.add_option("--axis", options.axes, "Replace an axis, as in rows=100,4Ki or cols=64:4096:x2; repeatable")
      ->type_name("NAME=VALUES")
      ->allow_extra_args(false);
  app.add_option("--file-axis", file_axes)->group("");
  app.add_option("--out", out, "Results folder; one under teamtune-results by default")->type_name("DIR");
  app.add_option("--seed", seed, "Seeds the data and the order of configs")->type_name("N")->capture_default_str();
  app.add_option("--timeout", timeout, "The most that one sample of a config may take")
      ->type_name("TIME")
      ->capture_default_str();
  app.add_option("--cache", cache, "cold flushes the caches before every launch")
      ->check(CLI::IsMember({"warm", "cold"}))
      ->capture_default_str();
  app.add_flag("--quick", options.quick, "Small problems and few samples");
  app.add_flag("--dry-run", options.dry_run, "Count the configs and measure nothing");
  app.set_config("--config", "", "Read options from a TOML file")->type_name("FILE");
  app.config_formatter(std::make_shared<TomlConfig>(command))->allow_config_extras(CLI::config_extras_mode::error);
  app.footer("Flags that start with --kokkos- go to Kokkos; write their values after '='.");
  parse(app, ours);

  options.axes = overlay_axes(std::move(file_axes), options.axes);
  options.out = out;
  options.seed = parse_seed(seed);
  options.timeout_seconds = parse_duration("--timeout", timeout);
  options.cold_cache = cache == "cold";
  return supervise(options);
}

int sweep_command(CLI::App& app, const Arguments& arguments) { return measure_command("sweep", app, arguments); }

struct Command {
  const char* name;
  const char* purpose;
  int (*run)(CLI::App&, const Arguments&);
};

constexpr auto commands = std::to_array<Command>({
    {"list", "Show the workloads and their axes", list_command},
    {"sweep", "Measure every config and write a tuning table", sweep_command},
});

void print_usage(std::FILE* out, const std::string& program) {
  fmt::print(out, "Finds the fastest correct way to launch a Kokkos kernel.\n\nUsage: {} COMMAND [--help]\n\n",
             program);
  for (const Command& command : commands) fmt::print(out, "  {:<9}{}\n", command.name, command.purpose);
}

int dispatch(const std::string& program, const Arguments& arguments) {
  if (arguments.empty()) {
    print_usage(stderr, program);
    return 2;
  }
  const std::string& first = arguments.front();
  if (first == "--help" || first == "-h") {
    print_usage(stdout, program);
    return 0;
  }
  if (first == "--version") {
    fmt::print("teamtune {}\n", TEAMTUNE_VERSION);
    return 0;
  }
  const auto* command = std::ranges::find(commands, first, &Command::name);
  if (command == commands.end()) {
    Arguments known(commands.size());
    std::ranges::transform(commands, known.begin(), &Command::name);
    throw InputError(fmt::format("unknown command '{}'; {}", first, suggest(first, known)));
  }
  CLI::App app(command->purpose, program + ' ' + first);
  try {
    return command->run(app, {arguments.begin() + 1, arguments.end()});
  } catch (const CLI::Success& help) {
    return app.exit(help);
  } catch (const CLI::ConfigError& error) {
    const std::string_view text = error.what();
    throw InputError(fmt::format("the config file has a setting that {} does not take: {}", first,
                                 text.substr(text.rfind("parse ") + 6)));
  } catch (const CLI::ParseError& error) {
    throw InputError(fmt::format("{}; see {} --help", error.what(), app.get_name()));
  }
}

}  // namespace

int run(int argc, char** argv) {
  // A file size limit should be an error that we can report, like a full disk.
  std::signal(SIGXFSZ, SIG_IGN);
  Arguments arguments(argv + 1, argv + argc);
  // Kokkos flags may also come before the command.
  const auto command = std::ranges::find_if_not(
      arguments, [](const std::string& argument) { return argument.starts_with("--kokkos-"); });
  std::rotate(arguments.begin(), command, arguments.end());

  const bool is_worker = arguments.size() == 2 && arguments.front() == "--worker";
  try {
    if (!is_worker) return dispatch(std::filesystem::path(argv[0]).filename().string(), arguments);
    run_worker(unpack(arguments.back()));
    return 0;
  } catch (const std::exception& error) {
    std::fflush(stdout);
    std::fputs(fmt::format("error: {}\n", error.what()).c_str(), stderr);
    return (is_worker ? worker_status_offset : 0) + (dynamic_cast<const InputError*>(&error) != nullptr ? 2 : 3);
  }
}

}  // namespace teamtune
