#pragma once

#include <dirent.h>

#include "place.hpp"
#include "platform/process/view_layout.hpp"
#include "rules.hpp"

namespace teamtune::view {

inline bool is_dots(std::string_view name) { return name == "." || name == ".."; }
inline bool is_private_folder(std::string_view name) { return name.starts_with(folder_prefix); }

/// Calls `visit` with each entry of a real folder, until it returns an error.
template <class Visit>
long for_each_real_entry(int folder, const Visit& visit) {
  alignas(dirent64) std::array<char, 2048> buffer;
  while (true) {
    const long size = kernel(SYS_getdents64, folder, buffer.data(), buffer.size());
    if (size <= 0) return size;
    for (long offset = 0; offset < size;) {
      const auto* entry = reinterpret_cast<const dirent64*>(buffer.data() + offset);
      if (const long error = visit(*entry); error != 0) return error;
      offset += entry->d_reclen;
    }
  }
}

/// The same for a folder as the view has it.
template <class Visit>
long for_each_entry(const Place& folder, const Visit& visit) {
  const auto open_tree = [&](const char* tree) {
    Path path;
    locate(tree, folder.path.view(), path);
    return OpenFile(path.c_str(), O_RDONLY | O_DIRECTORY);
  };
  const auto has = [](const OpenFile& tree, const char* name, struct stat& status) {
    return tree.error() == 0 && kernel(SYS_newfstatat, tree.get(), name, &status, AT_SYMLINK_NOFOLLOW) == 0;
  };
  const OpenFile written = open_tree(written_tree);
  const bool has_original = folder.layer == Layer::original;
  if (has_original) {
    const OpenFile original(folder.path.c_str(), O_RDONLY | O_DIRECTORY);
    const OpenFile removed = open_tree(removed_tree);
    const std::string_view unlisted = unlisted_in(folder.path.view());
    const long error = for_each_real_entry(original.get(), [&](const dirent64& entry) -> long {
      struct stat status{};
      const bool is_covered =
          !is_dots(entry.d_name) &&
          (has(written, entry.d_name, status) || (has(removed, entry.d_name, status) && S_ISREG(status.st_mode)));
      return is_covered || entry.d_name == unlisted || is_private_folder(entry.d_name) ? 0 : visit(entry);
    });
    if (error != 0) return original.error() != 0 ? original.error() : error;
  }
  if (written.error() != 0) return has_original ? 0 : written.error();
  return for_each_real_entry(written.get(), [&](const dirent64& entry) -> long {
    return (has_original && is_dots(entry.d_name)) || is_private_folder(entry.d_name) ? 0 : visit(entry);
  });
}

inline long require_empty(const Place& folder) {
  return for_each_entry(folder, [](const dirent64& entry) -> long { return is_dots(entry.d_name) ? 0 : -ENOTEMPTY; });
}

/// Removes something in the run's folder, with all that it holds.
inline void remove_tree(int parent, const char* name) {
  if (kernel(SYS_unlinkat, parent, name, 0) == 0) return;
  const long folder = kernel(SYS_openat, parent, name, O_RDONLY | O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC);
  if (folder < 0) return;
  for_each_real_entry(static_cast<int>(folder), [&](const dirent64& entry) {
    if (!is_dots(entry.d_name)) remove_tree(static_cast<int>(folder), entry.d_name);
    return 0L;
  });
  kernel(SYS_close, folder);
  kernel(SYS_unlinkat, parent, name, AT_REMOVEDIR);
}

}  // namespace teamtune::view
