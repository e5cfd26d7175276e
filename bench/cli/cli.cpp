#include <fmt/format.h>

#include <CLI/CLI.hpp>
#include <algorithm>
#include <array>
#include <csignal>
#include <iostream>
#include <teamtune/errors.hpp>
#include <teamtune/main.hpp>

#include "cli/compare.hpp"
#include "cli/lookup.hpp"
#include "cli/measure.hpp"
#include "cli/merge.hpp"
#include "cli/profile.hpp"
#include "cli/replay.hpp"
#include "cli/report.hpp"
#include "cli/run.hpp"
#include "cli/workloads.hpp"
#include "output/folder.hpp"
#include "platform/process/configured.hpp"
#include "platform/process/process.hpp"
#include "recorded/t4.hpp"
#include "support/files.hpp"
#include "support/text.hpp"
#include "table/table_header.hpp"

namespace teamtune {
namespace {

int list_command(CLI::App& app, const Arguments& arguments) {
  bool as_json = false;
  app.add_flag("--json", as_json, "Print JSON");
  parse(app, arguments);
  list_workloads(as_json);
  return 0;
}

int merge_command(CLI::App& app, const Arguments& arguments) {
  Arguments folders;
  std::string out;
  app.add_option("folders", folders, "Results folders, from any machines")->required();
  app.add_option("--out", out, "The folder to join them in")->required()->type_name("DIR");
  parse(app, arguments);
  merge_folders(folders, out);
  return 0;
}

void add_problem_option(CLI::App& app, std::string& problem) {
  app.add_option("--problem", problem, "Words that pick one problem of a journal, as in 'gemv cols=64'")
      ->type_name("WORDS");
}

int replay_command(CLI::App& app, const Arguments& arguments) {
  ReplayOptions options;
  app.add_option("file", options.file, "A T4 file, a Kernel Tuner cache, a journal or a results folder")->required();
  app.add_option("--evaluations", options.evaluations, "Configs to try in each run")
      ->check(CLI::Range(1, 100'000))
      ->capture_default_str();
  app.add_option("--seeds", options.seeds, "Runs, with seeds from 1 up")
      ->check(CLI::Range(1, 10'000))
      ->capture_default_str();
  app.add_option("--strategy", options.strategy, "random is the control")
      ->check(CLI::IsMember({"guided", "random"}))
      ->capture_default_str();
  add_problem_option(app, options.problem);
  const auto add_objective = [&](const char* option, bool is_maximized, const char* help) {
    const auto choose = [&options, is_maximized](const std::string& name) { options.objective = {name, is_maximized}; };
    return app.add_option_function<std::string>(option, choose, help)->type_name("NAME");
  };
  CLI::Option* minimize =
      add_objective("--minimize", false, "Rank by this measurement, in place of the file's objective");
  add_objective("--maximize", true, "The same for one that is better high")->excludes(minimize);
  app.add_flag("--json", options.json, "Print every run's pick and trace");
  parse(app, arguments);
  print_replays(options);
  return 0;
}

int lookup_command(CLI::App& app, const Arguments& arguments) {
  LookupOptions options;
  app.add_option("table", options.table, "A table file or a results folder")->required();
  app.add_option("workload", options.workload)->required();
  app.add_option("problem", options.problem, "As in rows=5000 cols=64")->type_name("NAME=VALUE");
  app.add_option("--backend", options.backend, "The application's back end, as in Cuda, where the table has several")
      ->type_name("NAME");
  app.add_flag("--any-machine", options.any_machine, "Also use entries from other back ends and devices")
      ->excludes("--backend");
  app.add_flag("--json", options.json, "Print JSON");
  parse(app, arguments);
  print_lookup(options);
  return 0;
}

int export_command(CLI::App& app, const Arguments& arguments) {
  std::string path;
  std::string problem;
  std::string name = "teamtune_table";
  std::string out;
  bool as_header = false;
  bool as_t4 = false;
  bool as_rules = false;
  std::string launcher;
  app.add_option("results", path, "A results folder, or its table or journal")->required();
  app.add_flag("--header", as_header, "The table as a C++ header");
  app.add_flag("--t4", as_t4, "One problem's measurements as T4 JSON");
  app.add_flag("--mpi-rules", as_rules,
               "The winning algorithms as the MPI library's own rules, checked in fresh launches");
  add_rules_launcher_option(app, launcher);
  app.add_option("--namespace", name, "The header's namespace")->type_name("NAME")->capture_default_str();
  add_problem_option(app, problem);
  app.add_option("--out", out, "A file to write instead of stdout")->type_name("FILE");
  parse(app, arguments);
  if (std::ranges::count(std::array{as_header, as_t4, as_rules}, true) != 1)
    throw InputError("export takes one of --header and --t4, or --mpi-rules");
  for (const std::string& input : {table_in(path), journal_in(path).string()}) {
    if (is_same_file(input, out)) throw InputError(out + " is what is exported, and would be overwritten");
  }
  if (as_rules) {
    export_mpi_rules(path, words_of(launcher), out);
    return 0;
  }

  std::ostringstream text;
  if (as_header) {
    text << table_header(read_table(path), name);
  } else {
    const Journal journal = read_journal(journal_in(path));
    const ProblemRecord& record = select_problem(journal, problem);
    write_t4(text, journal.machine(record.id.machine), record);
  }
  if (out.empty()) {
    std::cout << text.view();
  } else {
    require_writable_output(out);
    replace_file(out, [&](std::ostream& file) { file << text.view(); });
  }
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
    {"lookup", "Print the config that a table gives for a problem", lookup_command},
    {"check", "Measure a table's winners and defaults, and say whether it is stale", check_command},
    {"compare", "Compare launches of two builds", compare_command},
    {"gate", "Run two builds in turns until it is clear whether one is slower", gate_command},
    {"report", "Write results as an HTML page, CSV or chart specs", report_command},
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
