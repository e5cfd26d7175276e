#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <memory>
#include <set>
#include <teamtune/detail/apply.hpp>
#include <teamtune/workload.hpp>

#include "cli/commands.hpp"
#include "cli/workloads.hpp"
#include "journal/environment.hpp"
#include "journal/machine.hpp"
#include "platform/host.hpp"
#include "platform/runtime.hpp"
#include "support/json.hpp"
#include "support/text.hpp"
#include "table/entry_words.hpp"
#include "table/table_answers.hpp"
#include "table/table_outline.hpp"

namespace teamtune {
namespace {

struct LookupOptions {
  std::string table;
  std::string workload;
  /// Each as NAME=VALUE.
  Arguments problem;
  /// Empty when not given.
  std::string backend;
  /// Zero when not given.
  int nodes = 0;
  bool any_machine = false;
  bool json = false;
};

bool has_word_on(const std::string& axis, const TableOutline& table, const std::string& workload) {
  return std::ranges::any_of(table.entries_of(workload), [&](const EntryOutline* entry) {
    const Settings problem = read_problem(entry->problem);
    return problem.find(axis) != nullptr && !problem.at(axis).is_number();
  });
}

// Each value is read as a kind that the table has for its axis.
Settings parse_problem(const LookupOptions& options, const TableOutline& table, const Settings& tuned_axes) {
  Settings problem;
  for (const std::string& argument : options.problem) {
    const auto equals = argument.find('=');
    if (equals == std::string::npos)
      throw InputError(fmt::format("a problem is given as NAME=VALUE, not '{}'", argument));
    const std::string name = argument.substr(0, equals);
    const std::string text = argument.substr(equals + 1);
    const Value* example = tuned_axes.find(name);
    if (example == nullptr && !tuned_axes.empty()) {
      throw InputError(fmt::format("the table's {} has no axis '{}'; {}", options.workload, name,
                                   suggest(name, tuned_axes, &Settings::Item::first)));
    }
    if (problem.find(name) != nullptr) throw InputError(fmt::format("axis {} is given twice", name));
    const auto number = parse_number(text);
    const bool wants_number =
        example != nullptr && example->is_number() && (number || !has_word_on(name, table, options.workload));
    if (wants_number && (!number || *number < 0))
      throw InputError(fmt::format("axis {}: '{}' is not a size", name, text));
    problem.set(name, wants_number ? Value(*number) : Value(text));
  }
  return problem;
}

std::set<const Settings*> machines_with(const TableOutline& table, const std::string& workload) {
  std::set<const Settings*> machines;
  for (const EntryOutline* entry : table.entries_of(workload)) machines.insert(&table.machine_of(*entry));
  return machines;
}

// Only a workload of this program's own is sure to run on its back end and its MPI library. An application's are those
// of the entries that were tuned on this CPU.
Device device_for(const LookupOptions& options, const TableOutline& table) {
  if (options.any_machine) return {};
  const bool is_ours = std::ranges::count(workloads(), options.workload, &Workload::name) > 0;
  if (is_ours && options.backend.empty()) {
    const Runtime runtime({});
    Device device = this_device();
    device.mpi = linked_mpi_library();
    return device;
  }
  Device device{.backend = options.backend, .cpu = cpu_model(), .gpu = {}};
  device.threads = static_cast<int>(asked_threads().value_or(usable_cpus().size()));
  std::set<std::string> backends;
  for (const Settings* machine : machines_with(table, options.workload)) {
    if (device.matches(*machine)) backends.insert(machine->text_or("backend", ""));
  }
  backends.erase("any");
  if (backends.size() > 1) {
    throw InputError(fmt::format("the table has {} for {}; name the application's back end with --backend",
                                 options.workload, fmt::join(backends, " and ")));
  }
  return device;
}

std::string why_none_fits(const TableOutline& table, const std::string& workload, const Settings& problem,
                          const Device& device) {
  const auto entries = table.entries_of(workload);
  std::size_t foreign = 0;
  for (const EntryOutline* entry : entries) {
    if (!device.matches(table.machine_of(*entry))) {
      ++foreign;
    } else if (entry->is_exact_only &&
               teamtune_entry_rule::distance_to(problem, read_problem(entry->problem)) < HUGE_VAL) {
      return "each entry that fits has a winner that was wrong at another size, and answers only for its own";
    }
  }
  if (foreign > 0) return fmt::format("{} entries are for other machines; --any-machine uses them", foreign);
  return "no entry has those words; one has " + read_problem(entries.back()->problem).text();
}

// Of the entries that give this answer, one with no such doubt is enough.
void note_doubts(std::vector<TableRow> rows, const Choice& choice) {
  std::erase_if(rows, [&](const TableRow& row) { return row.best != choice.config; });
  if (choice.match == Match::fallback || rows.empty()) return;
  if (std::ranges::all_of(rows, &TableRow::is_undecided))
    fmt::print(stderr, "note: this entry is undecided, and only so keeps the default; tune it again\n");
  if (const std::string setup = setup_text(rows.back().facts); !setup.empty())
    fmt::print(stderr, "note: this config {}, which its speed-up may leave out\n", setup);
  const Settings here = environment_facts(true);
  if (std::ranges::all_of(rows, [&](const TableRow& row) { return has_other_environment(row.machine, here); }))
    fmt::print(stderr,
               "note: this entry was tuned with other environment variables; `check` names them and tests it\n");
}

}  // namespace

int lookup_command(CLI::App& app, const Arguments& arguments) {
  LookupOptions options;
  app.add_option("table", options.table, "A table file or a results folder")->required();
  app.add_option("workload", options.workload)->required();
  app.add_option("problem", options.problem, "As in rows=5000 cols=64")->type_name("NAME=VALUE");
  app.add_option("--backend", options.backend, "The application's back end, as in Cuda, where the table has several")
      ->type_name("NAME");
  app.add_option("--nodes", options.nodes, "For an exchange, how many nodes its ranks are on")
      ->check(CLI::Range(1, 1'000'000))
      ->type_name("N");
  app.add_flag("--any-machine", options.any_machine, "Also use entries from other back ends and devices")
      ->excludes("--backend");
  app.add_flag("--json", options.json, "Print JSON");
  parse(app, arguments);

  const auto table = std::make_shared<const TableOutline>(options.table);
  const Device device = device_for(options, *table);
  const detail::TableAnswers answers(table, options.table, device, OnError::raise);
  const bool is_known = table->has(options.workload);
  const Settings tuned_axes = is_known ? *answers.axes_of(options.workload) : Settings();
  const Settings problem = parse_problem(options, *table, tuned_axes);
  const bool is_askable = is_known && (!tuned_axes.empty() || problem.empty());
  bool has_other_spread = false;
  const auto has_our_spread = [&](const Choice& entry) {
    const RankSpread asked{.ranks = static_cast<int>(std::min(1e9, problem.number_or(world_fact, entry.ranks))),
                           .nodes = options.nodes};
    const bool fits =
        options.nodes == 0 || entry.ranks == 1 || asked.is_like({.ranks = entry.ranks, .nodes = entry.nodes});
    has_other_spread = has_other_spread || !fits;
    return fits;
  };
  Choice choice = is_askable ? answers.find(options.workload, problem, has_our_spread) : Choice();
  if (const auto known = std::ranges::find(workloads(), options.workload, &Workload::name);
      choice.config.empty() && known != workloads().end()) {
    choice.config = known->default_config();
  }
  if (!is_known && !table->entries().empty()) {
    fmt::print(stderr, "note: the table has no {}; {}\n", options.workload,
               suggest(options.workload, table->workloads()));
  } else if (has_other_spread && choice.match == Match::fallback) {
    fmt::print(stderr, "note: the entries that fit were tuned with another number of ranks a node\n");
  } else if (is_known && choice.match == Match::fallback) {
    fmt::print(stderr, "note: {}\n", why_none_fits(*table, options.workload, problem, device));
  }
  const auto is_across_nodes = [](const Settings* machine) { return spread_of(*machine).nodes > 1; };
  if (options.nodes == 0 && choice.match != Match::fallback &&
      std::ranges::any_of(machines_with(*table, options.workload), is_across_nodes)) {
    fmt::print(stderr, "note: this entry is for {}; --nodes asks for another spread\n",
               RankSpread{.ranks = choice.ranks, .nodes = choice.nodes}.text());
  }
  note_doubts(answers.rows_for(options.workload, choice.problem), choice);

  if (options.json) {
    fmt::print("{}\n", dump({{"config", encode(choice.config)},
                             {"match", to_string(choice.match)},
                             {"problem", encode(choice.problem)}}));
  } else {
    fmt::print("{}{}: {}\n", to_string(choice.match),
               choice.match == Match::nearest ? " (" + choice.problem.text() + ")" : "",
               is_known || !choice.config.empty() ? choice.config.text() : "the table has no " + options.workload);
  }
  return 0;
}

}  // namespace teamtune
