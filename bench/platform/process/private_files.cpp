#include "platform/process/private_files.hpp"

#include <fcntl.h>
#include <fmt/format.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <teamtune/errors.hpp>

#include "platform/host.hpp"
#include "platform/process/preloadable.hpp"
#include "platform/process/run_tree.hpp"
#include "platform/process/saved_files.hpp"
#include "platform/process/supervisor.hpp"
#include "platform/process/tools.hpp"
#include "platform/process/view_layout.hpp"
#include "support/escape.hpp"
#include "support/files.hpp"
#include "support/text.hpp"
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

std::string view_rule(view::Rule rule, const std::string& text) {
  // Launchers pass on only what a shell would.
  return static_cast<char>(rule) + percent_encoded(text, "/._-") + ':';
}

// As the view spells it.
fs::path real_path(const fs::path& path) {
  std::error_code error;
  const fs::path real = fs::weakly_canonical(link_target(fs::absolute(path)), error);
  if (error) throw InputError(fmt::format("cannot use {}: {}", printable(path.string()), error.message()));
  return real.has_filename() ? real : real.parent_path();
}

// With --out . all else in the folder is the user's.
std::string rules_for_own_folder(const fs::path& folder) {
  return view_rule(view::unlisted_path, folder / "journal.jsonl") +
         view_rule(view::shared_prefix, folder / ".teamtune-");
}

// The GPU driver's cache of compiled kernels, and the memory that its MPS server shares with programs.
std::string rules_for_drivers() {
  const std::string cache = environment("CUDA_CACHE_PATH");
  return view_rule(view::shared_path, real_path(cache.empty() ? environment("HOME") + "/.nv/ComputeCache" : cache)) +
         view_rule(view::shared_prefix, "/dev/shm/cuda.shm.") + view_rule(view::shared_path, "/tmp/nvidia-mps");
}

bool is_writable_folder(const fs::path& path) {
  std::error_code absent;
  return fs::is_directory(path, absent) && ::access(path.c_str(), W_OK | X_OK) == 0;
}

dev_t device_of(const fs::path& path) {
  struct stat status{};
  ::stat(path.c_str(), &status);
  return status.st_dev;
}

// Each node has its own, and often in memory. So must the files that a run makes there be.
std::vector<fs::path> node_folders() {
  std::vector<fs::path> folders;
  for (const std::string& name : {environment("TMPDIR"), std::string("/tmp"), std::string("/dev/shm")}) {
    if (is_writable_folder(name)) folders.push_back(real_path(name));
  }
  return folders;
}

// On the working directory's file system a run is as fast as it would be, and all nodes see the same files.
fs::path home_of_runs(const fs::path& own_folder) {
  std::vector<fs::path> choices = node_folders();
  if (is_writable_folder(own_folder)) choices.insert(choices.begin(), own_folder);
  if (is_writable_folder(".") && (choices.empty() || device_of(choices.front()) != device_of(".")))
    return fs::current_path();
  if (choices.empty()) throw RunError("TMPDIR must name a folder for temporary files");
  return choices.front();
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

PrivateFiles::PrivateFiles(const std::vector<CommandLine>& commands, const FileOptions& options,
                           const std::filesystem::path& own_folder)
    : options_(options), own_folder_(own_folder.empty() ? own_folder : real_path(own_folder)) {
  for (std::string& file : options_.rewrites) {
    const fs::path real = real_path(file);
    if (fs::exists(real) && !fs::is_regular_file(real))
      throw InputError(fmt::format("--rewrites: {} is not a plain file; name each file", printable(file)));
    file = real;
  }
  if (has_view()) {
    if (!environment(view::rules_variable).empty())
      throw InputError(
          "this teamtune is itself in a run with private files, which do not nest; give it --rewrites-nothing");
    for (const CommandLine& command : commands) require_reach(command);
    const Preloaded library = preloaded_tool("view");
    rules_ = view_rule(view::library_name, library.name) + view_rule(view::library_folder, library.folder);
    for (std::string& path : options_.shared_paths) {
      path = real_path(path);
      if (path == "/") throw InputError("--shared-path: to share every file, give --rewrites-nothing");
      rules_ += view_rule(view::shared_path, path);
    }
    rules_ += rules_for_drivers() + (own_folder_.empty() ? "" : rules_for_own_folder(own_folder_));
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

RunFiles::RunFiles(PrivateFiles& files) : files_(files), rules_(files.rules_) {
  if (files.options_.rewrites_nothing) return;
  folders_.push_back(std::make_unique<PrivateFolder>(home_of_runs(files.own_folder_)));
  if (!files.has_view()) return;
  rules_ += view_rule(view::run_folder, folders_.front()->path());
  for (const fs::path& place : node_folders()) {
    auto same =
        std::ranges::find(folders_, device_of(place), [](const auto& folder) { return device_of(folder->path()); });
    if (same == folders_.end()) same = folders_.insert(same, std::make_unique<PrivateFolder>(place));
    rules_ += view_rule(view::run_folder, (*same)->path()) + view_rule(view::served_path, place);
  }
  // What is shared cannot lie in a folder that only one run has.
  std::error_code ignored;
  for (const std::string& path : files.options_.shared_paths)
    fs::create_directories(fs::path(path).parent_path(), ignored);
}

Exit RunFiles::run(const CommandLine& command, const std::vector<int>& cpus, ProcessOptions options) {
  options.daemons = &files_.daemons_;
  options.daemons->may_learn = !std::exchange(files_.has_run_, true);
  if (folders_.empty()) return run_process(command, cpus, options);
  const fs::path& folder = folders_.front()->path();
  options.if_abandoned = [&] {
    restore_saved_files(folder);
    remove_own_private_folders();
  };
  if (!files_.has_view()) {
    Exit exit;
    with_saved_files(files_.options_.rewrites, folder, [&] { exit = run_process(command, cpus, options); });
    return exit;
  }

  files_.require_reach(command);
  preload(options.variables, "view");
  options.variables.emplace_back(view::rules_variable, rules_);
  options.before_start = [&] { make_inherited_files_private(files_.options_.shared_paths); };
  CommandLine started = command;
  // The library has to see srun start, to get the view to its tasks.
  if (fs::path(command.front()).filename() == "srun") started.insert(started.begin(), "/usr/bin/env");
  const Exit exit = run_process(started, cpus, options);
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
  std::map<fs::path, fs::path> files;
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
  if (names.empty()) return;
  fmt::print(stderr, "note: the command rewrites or removes {}, which {}\n", in_a_list(names, "and", 5),
             names.size() > 1 ? "were left as they were" : "was left as it was");
}

}  // namespace teamtune
