#include <fmt/format.h>

#include <algorithm>
#include <csignal>
#include <ranges>
#include <teamtune/errors.hpp>
#include <teamtune/lookup.hpp>

#include "cli/commands.hpp"
#include "cli/workloads.hpp"
#include "journal/machine.hpp"
#include "platform/host.hpp"
#include "platform/launched.hpp"
#include "platform/process/command_line.hpp"
#include "platform/process/process.hpp"
#include "runtime/measure/site_plan.hpp"
#include "support/escape.hpp"
#include "support/warn.hpp"

namespace teamtune {
namespace {

// The latest first, since of equal entries the last one counts.
std::vector<TableRow> tuned_in(const std::vector<TableRow>& table, const char* place) {
  std::vector<TableRow> rows;
  std::ranges::copy_if(table | std::views::reverse, std::back_inserter(rows),
                       [&](const TableRow& row) { return row.machine.text_or(site_fact, "") == place; });
  return rows;
}

// A GPU's name is known only inside the program.
bool may_be_here(const TableRow& row) {
  return row.machine.find("gpu") != nullptr || is_for_cpu(row.machine, cpu_model());
}

CommandLine with_best_values(const CommandLine& command, const std::vector<TableRow>& table, const std::string& path) {
  const auto names_in = [&](const TableRow& row) {
    std::vector<std::string> axes;
    for (const auto& [axis, value] : row.best) axes.push_back(axis);
    return placeholders(command, axes);
  };
  std::vector<TableRow> rows = tuned_in(table, tuned_in_command);
  std::erase_if(rows, [&](const TableRow& row) {
    const auto names = names_in(row);
    return names.empty() ||
           std::ranges::any_of(names, [&](const std::string& name) { return row.best.find(name) == nullptr; });
  });
  if (rows.empty()) {
    if (const auto names = placeholders(command, {}); !names.empty())
      throw InputError(
          fmt::format("{0} has no entry with a value for each name in braces, such as {{{1}}}; write "
                      "{{{{{1}}}}} for the braces themselves",
                      path, names.front()));
    if (!table.empty() && tuned_in(table, tuned_in_command).size() == table.size())
      warn_once(path + " has values for names in braces, and the command has none");
    return filled(command, {});
  }
  const TableRow& row = *std::ranges::max_element(rows, {}, [&](const TableRow& entry) {
    return std::tuple(may_be_here(entry),
                      entry.problem.text_or(command_axis_name, "") == printable(shell_text(command)),
                      entry.workload == program_name(filled(command, entry.default_config)));
  });
  if (!may_be_here(row))
    warn_once(fmt::format("{} was tuned on {}, so the default values are used", row.workload,
                          row.machine.text_or("cpu", "")));
  if (const std::string program = program_name(filled(command, row.default_config)); program != row.workload)
    warn_once(fmt::format("these values were tuned for {}, and not for {}", row.workload, program));
  return filled(command, may_be_here(row) ? row.best : row.default_config);
}

bool has_algorithms(const std::vector<TableRow>& table) {
  return std::ranges::any_of(table, [](const TableRow& row) {
    return std::ranges::any_of(row.finalists,
                               [](const Finalist& one) { return one.config.find("algorithm") != nullptr; });
  });
}

// Whatever stands in the way gives a warning, and the library's own choices.
Variables algorithms_for(const CommandLine& command, const std::vector<TableRow>& table, const std::string& path,
                         const Arguments& launcher) {
  try {
    return has_algorithms(table) ? mpi_rules_for(command, table, path, launcher) : Variables();
  } catch (const std::runtime_error& error) {
    if (stop_requested()) throw;
    if (launched_as().value_or(LaunchedAs()).rank == 0)
      warn_once(fmt::format("the table's MPI algorithms are not used: {}", error.what()));
    return {};
  }
}

}  // namespace

int run_under_table_command(CLI::App& app, const Arguments& arguments) {
  std::string path;
  Arguments launcher;
  app.add_option("table", path, "A table file or a results folder")->required();
  add_launcher_option(app, launcher);
  const CommandLine given = parse_with_command(app, arguments);
  const std::vector<TableRow> table = read_table(path);
  const CommandLine command = with_best_values(given, table, path);
  if (command.empty()) throw InputError("with the table's values, the command is empty");

  if (!tuned_in(table, tuned_in_hooks).empty() && launched_as().value_or(LaunchedAs()).rank == 0) {
    warn_once(path +
              " has entries for Kokkos's tuning hooks, which could change results and are not used; those kernels need "
              "tuning again, as sites");
  }
  Variables variables = algorithms_for(command, table, path, launcher);
  variables.emplace_back("TEAMTUNE_TABLE", std::filesystem::absolute(path));
  std::signal(SIGXFSZ, SIG_DFL);
  replace_process(command, usable_cpus(), variables);
}

}  // namespace teamtune
