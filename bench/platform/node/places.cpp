#include "platform/node/places.hpp"

#include <fmt/format.h>
#include <mntent.h>
#include <unistd.h>

#include <algorithm>
#include <cstdlib>
#include <memory>
#include <teamtune/errors.hpp>

#include "support/escape.hpp"
#include "support/files.hpp"

namespace teamtune {

namespace fs = std::filesystem;

fs::path real_path(const fs::path& path) {
  std::error_code error;
  const fs::path real = fs::weakly_canonical(link_target(fs::absolute(path)), error);
  if (error) throw InputError(fmt::format("cannot use {}: {}", printable(path.string()), error.message()));
  return real.has_filename() ? real : real.parent_path();
}

bool is_writable_folder(const fs::path& path) {
  std::error_code absent;
  return fs::is_directory(path, absent) && ::access(path.c_str(), W_OK | X_OK) == 0;
}

std::vector<fs::path> node_folders() {
  std::vector<fs::path> folders;
  for (const char* name : std::initializer_list<const char*>{std::getenv("TMPDIR"), "/tmp", "/dev/shm"}) {
    if (name != nullptr && is_writable_folder(name)) folders.push_back(real_path(name));
  }
  return folders;
}

Places::Places(const std::filesystem::path& first) {
  const std::unique_ptr<std::FILE, int (*)(std::FILE*)> list(::setmntent("/proc/self/mounts", "re"), ::endmntent);
  while (const mntent* mount = list ? ::getmntent(list.get()) : nullptr) mounts_.emplace_back(mount->mnt_dir);
  serve(view::served_mount, mount_of(first), first);
}

std::string Places::mount_of(const std::filesystem::path& path) const {
  const std::string inside = path.string() + '/';
  std::string longest;
  for (const std::string& mount : mounts_) {
    if (mount.size() > longest.size() && inside.starts_with(mount + '/')) longest = mount;
  }
  return longest;
}

std::filesystem::path Places::folder_beside(const std::filesystem::path& path) const {
  const auto same =
      std::ranges::find(served_, mount_of(path), [&](const Served& each) { return mount_of(each.folder); });
  return same != served_.end() ? same->folder : fs::path();
}

void Places::serve(view::Rule rule, std::string path, const std::filesystem::path& folder) {
  served_.push_back({.rule = rule, .path = std::move(path), .folder = folder});
}

RunRules Places::rules() const {
  RunRules rules;
  rules.add(view::run_folder, served_.front().folder);
  // The view takes the first that fits.
  std::vector<Served> innermost_first = served_;
  std::ranges::stable_sort(innermost_first, std::greater<>(), [](const Served& each) { return each.path.size(); });
  for (const auto& [rule, path, folder] : innermost_first) {
    rules.add(view::run_folder, folder);
    rules.add(rule, path);
  }
  return rules;
}

}  // namespace teamtune
