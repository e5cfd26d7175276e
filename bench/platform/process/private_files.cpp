#include "platform/process/private_files.hpp"

#include <fcntl.h>
#include <fmt/format.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <teamtune/errors.hpp>

#include "platform/host.hpp"
#include "platform/node/places.hpp"
#include "platform/node/run_tree.hpp"
#include "platform/node/saved_files.hpp"
#include "platform/process/preloadable.hpp"
#include "platform/process/supervisor.hpp"
#include "platform/process/tools.hpp"
#include "platform/process/view_layout.hpp"
#include "support/escape.hpp"
#include "support/files.hpp"
#include "support/wording.hpp"

namespace teamtune {
namespace {

namespace fs = std::filesystem;

[[noreturn]] void refuse_program(const std::string& program, const std::string& why) {
  throw InputError(
      fmt::format("{} {}, so its runs cannot get private copies of your files; name each file that the command "
                  "rewrites with --rewrites FILE, or give --rewrites-nothing",
                  printable(program), why));
}

// With --out . all else in the folder is the user's.
void add_own_folder(RunRules& rules, const fs::path& folder) {
  rules.add(view::unlisted_path, folder / "journal.jsonl");
  rules.add(view::shared_prefix, folder / ".teamtune-");
}

// The GPU driver's cache of compiled kernels, and the memory that its MPS server shares with programs.
void add_drivers(RunRules& rules) {
  const std::string cache = environment("CUDA_CACHE_PATH");
  rules.add(view::shared_path, real_path(cache.empty() ? environment("HOME") + "/.nv/ComputeCache" : cache));
  rules.add(view::shared_prefix, "/dev/shm/cuda.shm.");
  rules.add(view::shared_path, "/tmp/nvidia-mps");
}

// For a process that is about to become a command. The files that it has inherited open, as by `3>>log`, get
// descriptors that neither change them nor move on for the next run. Files under `shared_paths` stay as they are.
void make_inherited_files_private(const std::vector<std::string>& shared_paths) {
  const fs::path folder = "/proc/self/fd";
  const std::vector<fs::path> links(fs::directory_iterator(folder), fs::directory_iterator{});
  for (const fs::path& link : links) {
    const int file = std::stoi(link.filename());
    std::error_code ignored;
    if (file <= STDERR_FILENO || ::fcntl(file, F_GETFD) != 0 || !fs::is_regular_file(link, ignored)) continue;
    const std::string path = fs::read_symlink(link, ignored).string() + '/';
    if (std::ranges::any_of(shared_paths, [&](const std::string& shared) { return path.starts_with(shared + '/'); }))
      continue;
    const int flags = ::fcntl(file, F_GETFL);
    const int access = flags & O_ACCMODE;
    const Descriptor own(access == O_RDWR ? ::memfd_create("teamtune", 0)
                                          : ::open(access == O_WRONLY ? "/dev/null" : link.c_str(), access));
    if (access == O_RDWR)
      fs::copy_file(link, folder / std::to_string(own.get()), fs::copy_options::overwrite_existing, ignored);
    ::fcntl(own.get(), F_SETFL, flags & O_APPEND);
    ::lseek(own.get(), ::lseek(file, 0, SEEK_CUR), SEEK_SET);
    ::dup2(own.get(), file);
  }
}

}  // namespace

std::filesystem::path home_of_runs(const std::filesystem::path& own_folder) {
  std::vector<fs::path> choices = node_folders();
  choices.insert(choices.begin(), {own_folder, "."});
  const auto home = std::ranges::find_if(choices, is_writable_folder);
  if (home == choices.end()) throw RunError("TMPDIR must name a folder for temporary files");
  return real_path(*home);
}

PrivateFiles::PrivateFiles(const std::vector<CommandLine>& commands, const FileOptions& options,
                           const std::filesystem::path& own_folder, RunRules rules)
    : options_(options),
      own_folder_(own_folder.empty() ? own_folder : real_path(own_folder)),
      rules_(std::move(rules)) {
  for (std::string& file : options_.rewrites) {
    const fs::path real = real_path(file);
    if (fs::exists(real) && !fs::is_regular_file(real))
      throw InputError(fmt::format("--rewrites: {} is not a plain file; name each file", printable(file)));
    file = real;
  }
  if (has_view()) {
    if (RunRules::inherited().has(view::run_folder))
      throw InputError(
          "this teamtune is itself in a run with private files, which do not nest; give it --rewrites-nothing");
    for (const CommandLine& command : commands) require_reach(command);
    require_tool("view");
    for (std::string& path : options_.shared_paths) {
      path = real_path(path);
      if (path == "/") throw InputError("--shared-path: to share every file, give --rewrites-nothing");
      rules_.add(view::shared_path, path);
    }
    add_drivers(rules_);
    if (!own_folder_.empty()) add_own_folder(rules_, own_folder_);
  }
  // The kernel would write one among the real files, for each config that crashes.
  forbid_core_files();
  std::vector<fs::path> homes = node_folders();
  homes.insert(homes.end(), {own_folder_, "."});
  for (const fs::path& home : homes) remove_leftovers(home);
}

void PrivateFiles::require_reach(const CommandLine& command) {
  std::vector<const char*> arguments(command.size() + 1);
  std::ranges::transform(command, arguments.begin(), [](const std::string& word) { return word.c_str(); });
  for (fs::path program : programs_started_by(command)) {
    while (!program.empty() && reached_programs_.insert(program).second) {
      const Descriptor file(::open(program.c_str(), O_RDONLY | O_NONBLOCK | O_CLOEXEC));
      if (const char* why = view::why_not_preloadable(file.get(), program.c_str(), arguments.data())) {
        reached_programs_.clear();
        refuse_program(program, why);
      }
      const view::Shebang line(file.get());
      program = line.interpreter != nullptr ? line.interpreter : "";
    }
  }
}

std::unique_ptr<RunFiles> PrivateFiles::begin_run() { return std::make_unique<RunFiles>(*this); }

RunFiles::RunFiles(PrivateFiles& files) : files_(files), hosts_(home_of_runs(files.own_folder_)), rules_(files.rules_) {
  if (files.options_.rewrites_nothing) return;
  const auto new_folder = [&](const fs::path& parent) {
    return folders_.emplace_back(std::make_unique<PrivateFolder>(parent))->path();
  };
  Places places(new_folder(hosts_.folder().parent_path()));
  if (!files.has_view()) return;
  if (const fs::path here = fs::current_path(); is_writable_folder(here) && places.folder_beside(here).empty())
    places.serve(view::served_mount, places.mount_of(here), new_folder(here));
  for (const fs::path& place : node_folders()) {
    const fs::path same = places.folder_beside(place);
    places.serve(view::served_path, place, same.empty() ? new_folder(place) : same);
  }
  rules_.add(places.rules());
  // What is shared cannot lie in a folder that only one run has.
  std::error_code ignored;
  for (const std::string& path : files.options_.shared_paths)
    fs::create_directories(fs::path(path).parent_path(), ignored);
}

Exit RunFiles::run(const CommandLine& command, const std::vector<int>& cpus, ProcessOptions options) {
  options.daemons = &files_.daemons_;
  options.daemons->may_learn = !std::exchange(files_.has_run_, true);
  if (folders_.empty()) return hosts_.run(command, cpus, options, rules_);
  const fs::path& folder = folders_.front()->path();
  options.if_abandoned = [&] { restore_saved_files(folder); };
  if (!files_.has_view()) {
    Exit exit;
    with_saved_files(files_.options_.rewrites, folder, [&] { exit = hosts_.run(command, cpus, options, rules_); });
    return exit;
  }

  files_.require_reach(command);
  options.before_start = [&] { make_inherited_files_private(files_.options_.shared_paths); };
  const Exit exit = hosts_.run(command, cpus, options, rules_);
  if (const fs::path note = folder.string() + view::refusal_note; fs::exists(note)) {
    const std::string text = read_file(note);
    refuse_program(text.substr(0, text.find('\0')), text.substr(text.find('\0') + 1));
  }
  for (const auto& each : folders_) {
    if (exit.status != 0 && !exit.cut_short) require_room(each->path().parent_path(), "what the command writes");
  }
  return exit;
}

std::map<std::filesystem::path, std::filesystem::path> RunFiles::written() const {
  std::map<fs::path, fs::path> files = hosts_.written();
  for (const auto& folder : folders_) files.merge(written_files(folder->path()));
  return files;
}

void RunFiles::publish() {
  std::vector<std::string> names;
  for (const auto& folder : folders_) {
    for (const fs::path& path : changed_originals(folder->path())) {
      const fs::path near = path.lexically_relative(fs::current_path());
      if (files_.settled_.insert(path).second)
        names.push_back(printable((near.empty() || *near.begin() == ".." ? path : near).string()));
    }
    publish_new_files(folder->path(), files_.settled_);
  }
  hosts_.publish();
  if (names.empty()) return;
  fmt::print(stderr, "note: the command rewrites or removes {}, which {}\n", in_a_list(names, "and", 5),
             names.size() > 1 ? "were left as they were" : "was left as it was");
}

}  // namespace teamtune
