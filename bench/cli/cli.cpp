#include <fmt/format.h>

#include <CLI/CLI.hpp>
#include <algorithm>
#include <array>
#include <csignal>
#include <iostream>
#include <teamtune/errors.hpp>
#include <teamtune/main.hpp>

#include "cli/commands.hpp"
#include "cli/workloads.hpp"
#include "platform/process/configured.hpp"
#include "platform/process/process.hpp"
#include "support/files.hpp"
#include "support/text.hpp"

namespace teamtune {
namespace {

int list_command(CLI::App& app, const Arguments& arguments) {
  bool as_json = false;
  app.add_flag("--json", as_json, "Print JSON");
  parse(app, arguments);
  list_workloads(as_json);
  return 0;
}

struct Command {
  const char* name;
  const char* purpose;
  int (*run)(CLI::App&, const Arguments&);
};

constexpr auto commands = std::to_array<Command>({
    {"list", "Show the workloads and their axes", list_command},
    {"profile", "Run a program as it is, and say where its time goes and what to tune", profile_command},
    {"sweep", "Measure every config and write a tuning table", sweep_command},
    {"tune", "Search for the winner, measuring only some configs", tune_command},
    {"run", "Run a program with what a table has for it", run_under_table_command},
    {"merge", "Join results folders into one table", merge_command},
    {"table", "List a table for review, or merge tables into one file", table_command},
    {"lookup", "Print the config that a table gives for a problem", lookup_command},
    {"check", "Measure a table's winners and defaults, and say whether it is stale", check_command},
    {"compare", "Compare launches or profiles of two builds", compare_command},
    {"gate", "Run two builds in turns until it is clear whether one is slower", gate_command},
    {"history", "Keep launches by commit, and find the steps and drifts in them", history_command},
    {"bisect", "Find the first slow commit", bisect_command},
    {"report", "Write results or profiles as an HTML page, CSV or chart specs", report_command},
    {"replay", "Run the search on a recording", replay_command},
    {"export", "Print results in another format", export_command},
});

void print_usage(std::FILE* out, const std::string& program) {
  fmt::print(out,
             "Finds the fastest correct way to launch a Kokkos kernel or run an MPI exchange.\n\nUsage: {} COMMAND "
             "[--help]\n\n",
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
    fmt::print("teamtune {}\n", program_version);
    return 0;
  }
  const auto* command = std::ranges::find(commands, first, &Command::name);
  if (command == commands.end())
    throw InputError(fmt::format("unknown command '{}'; {}", first, suggest(first, commands, &Command::name)));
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
  reset_inherited_signals();
  Arguments arguments(argv + 1, argv + argc);
  // Kokkos flags may also come before the command.
  const auto command = std::ranges::find_if_not(
      arguments, [](const std::string& argument) { return argument.starts_with("--kokkos-"); });
  std::rotate(arguments.begin(), command, std::find(command, arguments.end(), "--"));
  return run_as_rank(arguments, [&] {
    const int status = dispatch(std::filesystem::path(argv[0]).filename().string(), arguments);
    if (!std::cout.flush() || std::fflush(stdout) != 0)
      throw RunError("cannot write to stdout: " + system_error_text());
    return status;
  });
}

}  // namespace teamtune
