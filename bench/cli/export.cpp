#include <fmt/format.h>

#include <array>
#include <iostream>
#include <sstream>

#include "cli/commands.hpp"
#include "cli/workloads.hpp"
#include "export/standalone.hpp"
#include "output/folder.hpp"
#include "platform/process/command_line.hpp"
#include "recorded/recording.hpp"
#include "recorded/t4.hpp"
#include "support/escape.hpp"
#include "support/files.hpp"
#include "support/text.hpp"
#include "support/wording.hpp"
#include "table/table_header.hpp"

namespace teamtune {
namespace {

void export_standalone(const std::string& table, const std::string& folder) {
  if (folder.empty()) throw InputError("--standalone writes a folder; name it with --out");
  const Standalone standalone = standalone_of(read_stored_table(table));
  for (const auto& [reason, entries] : standalone.left_out) {
    fmt::print(stderr, "note: {} left out, {}because {}:\n", counted(entries.size(), "winner"),
               entries.size() > 1 ? "each " : "", printable(reason));
    for (const std::string& entry : entries) fmt::print(stderr, "  {}\n", printable(entry));
  }
  write_standalone(folder, standalone);
  for (const auto& [device, count] : standalone.winners)
    fmt::print("{} for {}\n", counted(count, "winner"), printable(device));
  if (standalone.winners.empty()) fmt::print("No winners: with this export, every launch runs as it is written.\n");
  const auto option =
      "-DCMAKE_PROJECT_INCLUDE=" + (std::filesystem::absolute(folder) / "standalone.cmake").lexically_normal().string();
  fmt::print("Commit {}, and put its folder 'include' first on the include path. With CMake:\n  {}\n",
             printable(folder), printable(shell_text({"cmake", "-B", "build", option})));
}

}  // namespace

int export_command(CLI::App& app, const Arguments& arguments) {
  std::string path;
  std::string problem;
  std::string name = "teamtune_table";
  std::string out;
  bool as_standalone = false;
  bool as_header = false;
  bool as_t4 = false;
  bool as_rules = false;
  Arguments launcher;
  app.add_option("results", path, "A results folder, or its table or journal")->required();
  app.add_flag("--standalone", as_standalone, "Headers with which an application runs tuned, and needs no teamtune");
  app.add_flag("--header", as_header, "The table as a C++ header, for lookups of your own");
  app.add_flag("--t4", as_t4, "One problem's measurements as T4 JSON");
  app.add_flag("--mpi-rules", as_rules,
               "The winning algorithms as the MPI library's own rules, checked in fresh launches");
  add_launcher_option(app, launcher);
  app.add_option("--namespace", name, "The header's namespace")->type_name("NAME")->capture_default_str();
  add_problem_option(app, problem);
  app.add_option("--out", out, "A file to write instead of stdout; with --standalone, a folder")->type_name("PATH");
  parse(app, arguments);
  if (std::ranges::count(std::array{as_standalone, as_header, as_t4, as_rules}, true) != 1)
    throw InputError("export takes one of --standalone, --header and --t4, or --mpi-rules");
  if (as_standalone) {
    export_standalone(path, out);
    return 0;
  }
  for (const std::string& input : {table_in(path), journal_in(path).string()}) {
    if (is_same_file(input, out)) throw InputError(out + " is what is exported, and would be overwritten");
  }
  if (as_rules) {
    export_mpi_rules(path, launcher, out);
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

}  // namespace teamtune
