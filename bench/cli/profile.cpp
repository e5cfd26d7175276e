#include "output/profile/profile.hpp"

#include <fmt/format.h>
#include <unistd.h>

#include <teamtune/errors.hpp>

#include "cli/commands.hpp"
#include "cli/workloads.hpp"
#include "output/folder.hpp"
#include "platform/host.hpp"
#include "platform/node/private_folder.hpp"
#include "platform/process/hosts.hpp"
#include "platform/process/tools.hpp"
#include "run/command/program_run.hpp"
#include "support/escape.hpp"
#include "support/files.hpp"

namespace teamtune {
namespace {

void require_own_profile(const std::filesystem::path& folder) {
  require_own_or_absent(folder / "profile.json", R"("teamtune-profile")");
  require_own_or_absent(folder / "report.html", "<title>teamtune: profile of");
}

void prepare_profile_folder(const std::filesystem::path& folder) {
  if (std::filesystem::exists(folder / "journal.jsonl"))
    throw InputError(
        fmt::format("{} holds results whose report would be overwritten; choose another --out", folder.string()));
  require_own_profile(folder);
  create_writable_folder(folder);
  require_room(folder, "a profile");
}

// Removes a folder that was not there before, if it stays empty.
class NewFolder {
 public:
  explicit NewFolder(const std::filesystem::path& path) : path_(std::filesystem::exists(path) ? "" : path) {}
  NewFolder(const NewFolder&) = delete;
  NewFolder& operator=(const NewFolder&) = delete;
  ~NewFolder() { ::rmdir(path_.c_str()); }

 private:
  std::filesystem::path path_;
};

Profile take_profile(const CommandLine& command, const std::filesystem::path& folder, int output) {
  const PrivateFolder counts(folder, ".counts-");
  const Hosts hosts(folder);
  Variables variables = counting_variables(counts.path(), true);
  const CommandLine started = send_along(command, variables, hosts.roll_call());
  const Exit exit = run_in_foreground(started, usable_cpus(), variables, output);
  hosts.require_every_rank();
  Gathered gathered(counts.path());
  LaunchWays ways(gathered);
  return {.command = command,
          .exit = exit,
          .gathered = std::move(gathered),
          .ways = std::move(ways),
          .our_mpi = linked_mpi_library(),
          .folder = folder};
}

}  // namespace

int profile_command(CLI::App& app, const Arguments& arguments) {
  std::string out = "teamtune-profile";
  bool as_json = false;
  bool with_all_rows = false;
  app.add_option("--out", out, "The folder for profile.json and report.html")->type_name("DIR")->capture_default_str();
  app.add_flag("--json", as_json, "Print profile.json; the command's own stdout then goes to stderr");
  app.add_flag("--all", with_all_rows, "Print every row, and not only the first 12 of each table");
  const CommandLine command = parse_with_command(app, arguments);
  require_one_teamtune("profile");
  require_no_own_tool(command, "profile");
  const std::filesystem::path folder = out;
  const NewFolder unless_filled(folder);
  prepare_profile_folder(folder);

  const Profile profile = take_profile(command, folder, as_json ? STDERR_FILENO : STDOUT_FILENO);
  const ProfilePage page = page_of(profile);
  if (page.listings.empty()) {
    require_room(folder, "a profile");
    // The command was not there, and has said so.
    if (profile.exit.status == 127) return 2;
    const std::string program = program_name(command);
    if (profile.exit.status != 0)
      throw RunError(fmt::format("{} failed ({}) before any kernel or MPI call", program, profile.exit.cause()));
    throw InputError(fmt::format("there is nothing to profile in {}: no MPI call was seen, and {}", program,
                                 why_no_kernels(profile.gathered, command)));
  }
  const std::string json = profile_json(profile, page);
  // As with time and perf, stdout is left to the program.
  if (!as_json) fmt::print(stderr, "{}", terminal_text(page, with_all_rows));
  // The program may have written files of these names itself.
  require_own_profile(folder);
  replace_file(folder / "profile.json", [&](std::ostream& file) { file << json; });
  replace_file(folder / "report.html", [&](std::ostream& file) { write_profile_page(file, page); });
  fmt::print(stderr, "\nThe profile is in {}: report.html, profile.json\n", out);
  if (as_json) {
    for (const std::string& note : page.notes) fmt::print(stderr, "note: {}\n", note);
    fmt::print("{}", json);
  }
  return profile.exit.status == 0 ? 0 : 3;
}

}  // namespace teamtune
