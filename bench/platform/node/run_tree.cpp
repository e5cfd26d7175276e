#include "platform/node/run_tree.hpp"

#include <fcntl.h>
#include <fmt/format.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cstdio>
#include <functional>
#include <teamtune/errors.hpp>
#include <vector>

#include "platform/node/private_folder.hpp"
#include "platform/node/saved_files.hpp"
#include "platform/process/view_layout.hpp"
#include "support/escape.hpp"
#include "support/files.hpp"

namespace teamtune {
namespace {

namespace fs = std::filesystem;

// `visit` gets the user's path and the run's, of all but folders.
void for_each_leaf(const std::string& tree, const std::function<void(const fs::path&, const fs::path&)>& visit) {
  std::error_code absent;
  for (const auto& entry :
       fs::recursive_directory_iterator(tree, fs::directory_options::skip_permission_denied, absent)) {
    const std::string path = entry.path().string().substr(tree.size());
    if (!fs::is_directory(entry.symlink_status()) && path.find(view::folder_prefix) == std::string::npos)
      visit(path, entry.path());
  }
}

// A copy starts with its original's time, which a write soon after the original's own may not move.
bool is_untouched_copy(const fs::path& original, const fs::path& copy) {
  std::error_code absent;
  return fs::last_write_time(original, absent) == fs::last_write_time(copy, absent) && has_same_content(original, copy);
}

// False when something is there already.
bool move_to_free_name(const fs::path& from, const fs::path& to) {
  if (::renameat2(AT_FDCWD, from.c_str(), AT_FDCWD, to.c_str(), RENAME_NOREPLACE) == 0) return true;
  // NFS has only the older way, and some file systems have neither.
  if (errno == EINVAL || errno == ENOSYS) {
    if (::link(from.c_str(), to.c_str()) == 0) return true;
    if (errno != EEXIST && errno != EXDEV && std::rename(from.c_str(), to.c_str()) == 0) return true;
  }
  if (errno == EEXIST) return false;
  if (errno != EXDEV) throw fs::filesystem_error("", std::error_code(errno, std::generic_category()));
  const PrivateFolder near(to.parent_path());
  const fs::path draft = near.path() / "copy";
  if (fs::is_symlink(from)) {
    fs::copy_symlink(from, draft);
  } else if (fs::is_fifo(from)) {
    ::mkfifo(draft.c_str(), static_cast<mode_t>(fs::status(from).permissions()));
  } else {
    fs::copy_file(from, draft);
    fs::last_write_time(draft, fs::last_write_time(from));
  }
  return move_to_free_name(draft, to);
}

void publish_entries(const fs::path& from, const fs::path& to, std::set<fs::path>& published) {
  for (const auto& entry : std::vector(fs::directory_iterator(from), fs::directory_iterator())) {
    const fs::path target = to / entry.path().filename();
    const fs::file_status status = entry.symlink_status();
    if (fs::is_socket(status) || target.filename().string().starts_with(view::folder_prefix)) continue;
    try {
      const fs::file_status there = fs::symlink_status(target);
      if (!fs::is_directory(status)) {
        if (!fs::exists(there) && move_to_free_name(entry, target)) published.insert(target);
      } else if (!fs::exists(there) || fs::is_directory(there)) {
        const bool is_new = fs::create_directory(target);
        fs::permissions(entry, fs::perms::owner_all, fs::perm_options::add);
        publish_entries(entry, target, published);
        // It may have inherited its group.
        const fs::perms inherited = fs::status(target).permissions() & fs::perms::set_gid;
        if (is_new) fs::permissions(target, status.permissions() | inherited);
      }
    } catch (const fs::filesystem_error& error) {
      throw RunError(fmt::format("cannot write {}, which the command creates: {}", printable(target.string()),
                                 error_text(error.code())));
    }
  }
}

}  // namespace

std::filesystem::path written_place(const std::filesystem::path& folder, const std::filesystem::path& path) {
  return folder.string() + view::written_tree + path.string();
}

std::map<std::filesystem::path, std::filesystem::path> written_files(const std::filesystem::path& folder) {
  std::map<fs::path, fs::path> files;
  for_each_leaf(folder.string() + view::written_tree, [&](const fs::path& path, const fs::path& own) {
    if (fs::is_regular_file(fs::symlink_status(own)) && !is_untouched_copy(path, own)) files.emplace(path, own);
  });
  return files;
}

std::set<std::filesystem::path> changed_originals(const std::filesystem::path& folder) {
  std::set<fs::path> paths;
  const auto take = [&](const fs::path& path, const fs::path& /*own*/) {
    std::error_code absent;
    if (fs::exists(fs::symlink_status(path, absent)) && !is_untouched_copy(path, written_place(folder, path)))
      paths.insert(path);
  };
  for (const char* tree : {view::written_tree, view::removed_tree}) for_each_leaf(folder.string() + tree, take);
  return paths;
}

bool has_changes(const std::filesystem::path& folder) {
  std::error_code absent;
  for (const std::string& tree : {folder.string() + view::written_tree, folder.string() + view::removed_tree}) {
    for (const auto& entry :
         fs::recursive_directory_iterator(tree, fs::directory_options::skip_permission_denied, absent)) {
      if (!fs::is_directory(entry.symlink_status()) ||
          !fs::is_directory(entry.path().string().substr(tree.size()), absent))
        return true;
    }
  }
  return false;
}

void copy_written(const std::filesystem::path& folder, const std::filesystem::path& target) {
  const std::string tree = folder.string() + view::written_tree;
  std::error_code absent;
  for (const auto& entry :
       fs::recursive_directory_iterator(tree, fs::directory_options::skip_permission_denied, absent)) {
    const fs::path path = entry.path().string().substr(tree.size());
    const fs::path copy = written_place(target, path);
    fs::create_directories(copy.parent_path());
    if (entry.is_symlink()) {
      fs::copy_symlink(entry, copy);
    } else if (entry.is_directory()) {
      fs::create_directory(copy, entry);
    } else if (entry.is_regular_file() && !is_untouched_copy(path, entry)) {
      fs::copy_file(entry, copy, fs::copy_options::overwrite_existing);
    }
  }
}

void publish_new_files(const std::filesystem::path& folder, std::set<std::filesystem::path>& published) {
  if (const fs::path tree = folder.string() + view::written_tree; fs::exists(tree))
    publish_entries(tree, "/", published);
}

}  // namespace teamtune
