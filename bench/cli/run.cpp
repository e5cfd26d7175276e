#include <fmt/format.h>

#include <algorithm>
#include <csignal>
#include <functional>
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
#include "table/table_outline.hpp"

namespace teamtune {
namespace {

bool is_tuned_in(const Settings& machine, const char* place) { return machine.text_or(site_fact, "") == place; }

// Only these are built, since most of a large table is for the program to read.
std::vector<TableRow> rows_from(const TableOutline& table, const std::function<bool(const Settings&)>& is_wanted) {
  std::vector<bool> wanted;
  for (const auto& [fields, facts] : table.machines()) wanted.push_back(is_wanted(facts));
  std::vector<TableRow> rows;
  for (const EntryOutline& entry : table.entries()) {
    if (wanted[entry.record]) rows.push_back(table.row_of(entry));
  }
  return rows;
}

// A GPU's name is known only inside the program.
bool may_be_here(const TableRow& row) {
  return row.machine.find("gpu") != nullptr || is_for_cpu(row.machine, cpu_model());
}

CommandLine with_best_values(const CommandLine& command, const TableOutline& table, const std::string& path) {
  const auto names_in = [&](const TableRow& row) {
    std::vector<std::string> axes;
    for (const auto& [axis, value] : row.best) axes.push_back(axis);
    return placeholders(command, axes);
  };
  std::vector<TableRow> rows =
      rows_from(table, [](const Settings& machine) { return is_tuned_in(machine, tuned_in_command); });
  const bool has_only_commands = !rows.empty() && rows.size() == table.entries().size();
  // Of equal entries the last one counts.
  std::ranges::reverse(rows);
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
    if (has_only_commands) warn_once(path + " has values for names in braces, and the command has none");
    return filled(command, {});
  }
  const std::string typed = printable(shell_text(command));
  const TableRow& row = *std::ranges::max_element(rows, {}, [&](const TableRow& entry) {
    return std::tuple(may_be_here(entry), entry.problem.text_or(command_axis_name, "") == typed,
                      entry.workload == program_name(filled(command, entry.default_config)));
  });
  if (!may_be_here(row))
    warn_once(fmt::format("{} was tuned on {}, so the default values are used", row.workload,
                          row.machine.text_or("cpu", "")));
  if (const std::string program = program_name(filled(command, row.default_config)); program != row.workload)
    warn_once(fmt::format("these values were tuned for {}, and not for {}", row.workload, program));
  return filled(command, may_be_here(row) ? row.best : row.default_config);
}

bool has_algorithms(const TableOutline& table) {
  return std::ranges::any_of(table.entries(), [&](const EntryOutline& entry) {
    return entry.has_finalists && std::ranges::any_of(table.row_of(entry).finalists, [](const Finalist& one) {
             return one.config.find("algorithm") != nullptr;
           });
  });
}

// Whatever stands in the way gives a warning, and the library's own choices.
Variables algorithms_for(const CommandLine& command, const TableOutline& table, const std::string& path,
                         const Arguments& launcher) {
  try {
    if (!has_algorithms(table)) return {};
    const auto is_for_workloads = [](const Settings& machine) { return machine.find(site_fact) == nullptr; };
    return mpi_rules_for(command, rows_from(table, is_for_workloads), path, launcher);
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
  const TableOutline table(path);
  const CommandLine command = with_best_values(given, table, path);
  if (command.empty()) throw InputError("with the table's values, the command is empty");

  const auto is_for_hooks = [](const auto& machine) { return is_tuned_in(machine.facts, tuned_in_hooks); };
  if (std::ranges::any_of(table.machines(), is_for_hooks) && launched_as().value_or(LaunchedAs()).rank == 0) {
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
