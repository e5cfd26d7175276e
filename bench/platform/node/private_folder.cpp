#include "platform/node/private_folder.hpp"

#include <fcntl.h>
#include <fmt/format.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cstdlib>
#include <set>
#include <teamtune/errors.hpp>
#include <vector>

#include "platform/node/saved_files.hpp"

namespace teamtune {
namespace {

constexpr const char* owner_lock = "owner";

std::set<std::filesystem::path>& own_private_folders() {
  static std::set<std::filesystem::path> folders;
  return folders;
}

// The lock goes last, so that a removal which is cut off is taken up again. NFS keeps a file for as long as it is open.
void remove_private_folder(const std::filesystem::path& folder, Descriptor lock) {
  if (has_saved_files(folder)) return;
  for (const auto& entry : entries_in(folder)) {
    if (entry.filename() != owner_lock) remove_by_force(entry);
  }
  lock = Descriptor();
  remove_by_force(folder);
}

}  // namespace

std::vector<std::filesystem::path> entries_in(const std::filesystem::path& folder, std::string_view prefix) {
  std::vector<std::filesystem::path> entries;
  std::error_code error;
  for (std::filesystem::directory_iterator entry(folder, error), end; entry != end; entry.increment(error)) {
    if (entry->path().filename().native().starts_with(prefix)) entries.push_back(entry->path());
  }
  return entries;
}

void remove_by_force(const std::filesystem::path& path) {
  if (struct stat status{}; ::lstat(path.c_str(), &status) == 0 && S_ISDIR(status.st_mode)) {
    if ((status.st_mode & S_IRWXU) != S_IRWXU) ::chmod(path.c_str(), S_IRWXU);
    for (const auto& entry : entries_in(path)) remove_by_force(entry);
  }
  std::remove(path.c_str());
}

PrivateFolder::PrivateFolder(const std::filesystem::path& parent, const char* prefix) {
  const auto failure = [&] {
    return RunError(fmt::format("cannot keep a run's files in {}: {}", parent.string(), system_error_text()));
  };
  std::string name = std::filesystem::absolute(parent / prefix).string() + "XXXXXX";
  if (::mkdtemp(name.data()) == nullptr) throw failure();
  path_ = name;
  // Under its name only once it is locked.
  const std::filesystem::path draft = path_ / "draft";
  lock_ = Descriptor(::open(draft.c_str(), O_RDWR | O_CREAT | O_CLOEXEC, 0600));
  if (lock_.get() < 0) {
    const RunError error = failure();
    ::rmdir(path_.c_str());
    throw RunError(error);
  }
  if (::flock(lock_.get(), LOCK_EX | LOCK_NB) == 0) std::rename(draft.c_str(), (path_ / owner_lock).c_str());
  own_private_folders().insert(path_);
}

PrivateFolder::~PrivateFolder() {
  own_private_folders().erase(path_);
  remove_private_folder(path_, std::move(lock_));
}

bool is_own_folder(const std::filesystem::path& path) {
  struct stat status{};
  return ::lstat(path.c_str(), &status) == 0 && S_ISDIR(status.st_mode) && status.st_uid == ::geteuid();
}

void remove_own_private_folders() {
  for (const auto& folder : own_private_folders()) remove_private_folder(folder, Descriptor());
}

void remove_leftovers(const std::filesystem::path& parent) {
  for (const auto& folder : entries_in(parent, view::folder_prefix)) {
    if (!is_own_folder(folder)) continue;
    // An agent's, which has outlived its run.
    std::error_code unknown;
    if (const auto run = folder / run_link;
        std::filesystem::is_symlink(run, unknown) &&
        std::filesystem::status(run, unknown).type() == std::filesystem::file_type::not_found)
      remove_by_force(folder);
    Descriptor lock(::open((folder / owner_lock).c_str(), O_RDWR | O_CLOEXEC));
    if (::flock(lock.get(), LOCK_EX | LOCK_NB) != 0) continue;
    recover_saved_files(folder);
    remove_private_folder(folder, std::move(lock));
  }
}

}  // namespace teamtune
