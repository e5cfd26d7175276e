#include <fmt/format.h>

#include <teamtune/errors.hpp>

#include "cli/workloads.hpp"
#include "mpi/control_variables.hpp"
#include "mpi/rules/table_rules.hpp"
#include "mpi/world.hpp"
#include "output/folder.hpp"
#include "platform/host.hpp"
#include "support/escape.hpp"
#include "support/text.hpp"

namespace teamtune {
namespace {

void print_findings(const TableRules& source, const std::vector<MpiRule>& rules) {
  fmt::print(
      stderr, "{}",
      rules.empty() ? "No algorithm beat the library's own choice, so there is no rule.\n" : describe_rules(rules));
  for (const RankSpread& spread : rules.empty() ? std::set<RankSpread>() : source.spreads())
    fmt::print(stderr, "The rules hold for {}, which is {} a node.\n", spread.text(), spread.ranks_a_node());
  if (!rules.empty() && !rule_format().tells_spreads())
    fmt::print(stderr, "Open MPI applies a file to any spread of ranks, so load it only for that; run sees to this.\n");
  for (const std::string& note : source.notes()) fmt::print(stderr, "note: {}\n", printable(note));
}

// Those that the command's programs load, as far as they name them.
std::vector<std::filesystem::path> mpi_libraries_of(const CommandLine& command) {
  Transcript listing;
  CommandLine ldd{"ldd", "--"};
  std::ranges::copy(programs_in(command), std::back_inserter(ldd));
  run_process(ldd, usable_cpus(), {.quiet = true, .variables = {{"LD_PRELOAD", ""}}, .transcript = &listing});
  std::vector<std::filesystem::path> libraries;
  listing.for_each_line([&](std::string_view line) {
    const auto path = line.find("=> /");
    const bool is_mpi = trim(line).starts_with("libmpi.so") || trim(line).starts_with("libmpich.so");
    if (is_mpi && path != std::string_view::npos)
      libraries.emplace_back(line.substr(path + 3, line.rfind(" (") - path - 3));
  });
  return libraries;
}

Delivery rules_to_load(const CommandLine& command, TableRules& source, const std::string& path,
                       const std::vector<std::string>& launcher) {
  const auto libraries = mpi_libraries_of(command);
  // A library may abort on the file of another version.
  for (const auto& library : libraries) {
    if (!is_same_file(library, mpi_library_path()))
      throw InputError(fmt::format("the command loads {}, and they are for {}", library.string(), mpi_library_path()));
  }
  if (const auto kept = source.kept()) return *kept;
  if (launched_as() || (libraries.empty() && !has_launcher(command)))
    throw InputError(fmt::format("they have not been checked here; do that with: teamtune export {} --mpi-rules",
                                 shell_text({path})));
  create_writable_folder(source.folder());
  catch_stop_signals();
  // The library's own launcher would stay on this node.
  const CommandLine own = launcher.empty() && source.has_several_nodes() ? launch_line_of(command) : CommandLine();
  const auto rules = source.prove(own.empty() ? launcher : own, source.folder(), !own.empty());
  source.keep(rules);
  print_findings(source, rules);
  return source.kept().value_or(Delivery());
}

}  // namespace

void export_mpi_rules(const std::string& path, const std::vector<std::string>& launcher, const std::string& out) {
  const LaunchedAs launched = launched_as().value_or(LaunchedAs());
  if (!launcher.empty() && launched.rank > 0) return;
  if (launcher.empty() && launched.size > 1)
    throw InputError("export starts the ranks itself; run it once, and name any launcher with --launcher");
  TableRules source(path, read_table(path));
  if (!source.has_entries()) {
    throw InputError(printable(fmt::format(
        "{} has no collective to make rules for: {}", path,
        source.notes().empty() ? "tune one first, as in teamtune tune allreduce bcast" : *source.notes().begin())));
  }
  const std::filesystem::path file = out.empty() ? source.folder() / "rules" : std::filesystem::absolute(out);
  out.empty() ? create_writable_folder(source.folder()) : require_writable_output(out);
  catch_stop_signals();
  const auto rules = source.prove(launcher, file.parent_path());
  rule_format().write(rules, file);
  print_findings(source, rules);
  try {
    source.keep(rules);
  } catch (const std::runtime_error& error) {
    fmt::print(stderr, "note: run will have to check them again, since {}\n", printable(error.what()));
  }
  for (const auto& [name, value] : variables_that_load(file)) fmt::print("export {}={}\n", name, shell_text({value}));
}

Delivery mpi_rules_for(const CommandLine& command, const std::vector<TableRow>& table, const std::string& path,
                       const std::vector<std::string>& launcher) {
  TableRules source(path, table);
  if (!source.has_entries() && !source.notes().empty()) throw InputError(*source.notes().begin());
  return source.has_candidates() ? rules_to_load(command, source, path, launcher) : Delivery();
}

}  // namespace teamtune
