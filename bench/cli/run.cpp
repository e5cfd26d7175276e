#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <csignal>
#include <map>
#include <optional>
#include <ranges>
#include <teamtune/errors.hpp>
#include <teamtune/lookup.hpp>

#include "cli/commands.hpp"
#include "cli/workloads.hpp"
#include "journal/machine.hpp"
#include "platform/host.hpp"
#include "platform/process/command_line.hpp"
#include "platform/process/process.hpp"
#include "platform/process/tools.hpp"
#include "runtime/measure/site_plan.hpp"
#include "support/escape.hpp"
#include "support/warn.hpp"
#include "table/table_file.hpp"

namespace teamtune {
namespace {

bool is_tuned_in(const Settings& machine, const char* place) { return machine.text_or(site_fact, "") == place; }

// A GPU's name is known only inside the program.
bool may_be_here(const Settings& machine) { return machine.find("gpu") != nullptr || is_for_cpu(machine, cpu_model()); }

// The entries of whole commands, in four ranks. Those that may be for this machine come first, and of either half those
// for this very command. Of equal entries the last one counts, so each rank has the latest first.
std::array<std::vector<const EntryOutline*>, 4> ranked_entries(const CommandLine& command, const TableOutline& table) {
  std::vector<std::optional<std::size_t>> first_ranks;
  for (const auto& [fields, machine] : table.machines()) {
    first_ranks.emplace_back();
    if (is_tuned_in(machine, tuned_in_command)) first_ranks.back() = may_be_here(machine) ? 0 : 2;
  }
  const std::string typed = printable(shell_text(command));
  std::array<std::vector<const EntryOutline*>, 4> ranks;
  for (const EntryOutline& entry : table.entries() | std::views::reverse) {
    if (const auto first = first_ranks[entry.record])
      ranks.at(*first + (read_problem(entry.problem).text_or(command_axis_name, "") == typed ? 0 : 1))
          .push_back(&entry);
  }
  return ranks;
}

bool has_values_for(const CommandLine& command, const TableRow& row) {
  std::vector<std::string> axes;
  for (const auto& [axis, value] : row.best) axes.push_back(axis);
  const auto names = placeholders(command, axes);
  return !names.empty() &&
         std::ranges::all_of(names, [&](const std::string& name) { return row.best.find(name) != nullptr; });
}

// From the first rank that has any with values for the command: one for its program, or else any.
std::optional<TableRow> command_entry(const CommandLine& command, const TableOutline& table) {
  // Finding a program searches the path.
  std::map<CommandLine, std::string> programs;
  for (const auto& rank : ranked_entries(command, table)) {
    std::optional<TableRow> latest;
    for (const EntryOutline* entry : rank) {
      TableRow row = table.row_of(*entry);
      if (!has_values_for(command, row)) continue;
      const auto [program, is_new] = programs.try_emplace(filled(command, row.default_config));
      if (is_new) program->second = program_name(program->first);
      if (program->second == row.workload) return row;
      if (!latest) latest = std::move(row);
    }
    if (latest) return latest;
  }
  return std::nullopt;
}

CommandLine with_best_values(const CommandLine& command, const TableOutline& table, const std::string& path) {
  const std::optional<TableRow> entry = command_entry(command, table);
  if (!entry) {
    if (const auto names = placeholders(command, {}); !names.empty())
      throw InputError(
          fmt::format("{0} has no entry with a value for each name in braces, such as {{{1}}}; write "
                      "{{{{{1}}}}} for the braces themselves",
                      path, names.front()));
    const auto is_for_commands = [](const auto& machine) { return is_tuned_in(machine.facts, tuned_in_command); };
    if (!table.entries().empty() && std::ranges::all_of(table.machines(), is_for_commands))
      warn_once(path + " has values for names in braces, and the command has none");
    return filled(command, {});
  }
  const TableRow& row = *entry;
  if (!may_be_here(row.machine))
    warn_once(
        fmt::format("{} was tuned on {}, so the default values are used", row.workload, row.machine.text_or("cpu", "")),
        Speakers::first_nodes);
  if (const std::string program = program_name(filled(command, row.default_config)); program != row.workload)
    warn_once(fmt::format("these values were tuned for {}, and not for {}", row.workload, program));
  return filled(command, may_be_here(row.machine) ? row.best : row.default_config);
}

bool has_algorithms(const TableOutline& table) {
  return std::ranges::any_of(table.entries(), [&](const EntryOutline& entry) {
    return entry.has_finalists && std::ranges::any_of(table.row_of(entry).finalists, [](const Finalist& one) {
             return one.config.find("algorithm") != nullptr;
           });
  });
}

// Whatever stands in the way gives a warning, and the library's own choices.
Delivery algorithms_for(const CommandLine& command, const TableOutline& table, const std::string& path,
                        const Arguments& launcher) {
  try {
    if (!has_algorithms(table)) return {};
    std::vector<TableRow> rows;
    for (const EntryOutline& entry : table.entries()) {
      if (table.machine_of(entry).find(site_fact) == nullptr) rows.push_back(table.row_of(entry));
    }
    return mpi_rules_for(command, rows, path, launcher);
  } catch (const std::runtime_error& error) {
    if (stop_requested()) throw;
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
  if (std::ranges::any_of(table.machines(), is_for_hooks)) {
    warn_once(path +
              " has entries for Kokkos's tuning hooks, which could change results and are not used; those kernels need "
              "tuning again, as sites");
  }
  auto [variables, rules] = algorithms_for(command, table, path, launcher);
  variables.emplace_back("TEAMTUNE_TABLE", std::filesystem::absolute(path));
  rules.add(tuned_variables(given));
  const auto is_read_by_ranks = [](const auto& machine) {
    return is_for_sites(machine.facts) || machine.facts.find(site_fact) == nullptr;
  };
  if (table.entries().empty() || std::ranges::any_of(table.machines(), is_read_by_ranks))
    rules.add(view::needed_table, std::filesystem::absolute(table_in(path)));
  const CommandLine started = rules.items.empty() ? command : send_along(command, variables, rules);
  std::signal(SIGXFSZ, SIG_DFL);
  replace_process(started, usable_cpus(), variables);
}

}  // namespace teamtune
