#pragma once

// System calls as they work in the view, for the functions that are made of several and for calls by number.

#include <dirent.h>
#include <sys/stat.h>

namespace teamtune::view {

long open_at(int folder, const char* path, int flags, mode_t mode);
long status_at(int folder, const char* path, struct stat* status, int flags);
long extended_status_at(int folder, const char* path, int flags, unsigned mask, struct statx* status);
long make_folder_at(int folder, const char* path, mode_t mode);
long make_symlink_at(const char* target, int folder, const char* path);
long link_at(int old_folder, const char* old_path, int new_folder, const char* new_path, int flags);
long remove_at(int folder, const char* path, int flags);
long truncate_file(const char* path, off_t size);
long change_mode(int folder, const char* path, mode_t mode, int flags);
long rename_at(int old_folder, const char* old_path, int new_folder, const char* new_path, unsigned flags);

/// As opendir, from any folder.
DIR* open_stream(int parent, const char* path);

}  // namespace teamtune::view
