#pragma once

// System calls as they work in the view, for the functions that are made of several.

#include <sys/stat.h>

namespace teamtune::view {

long open_at(int folder, const char* path, int flags, mode_t mode);
long status_at(int folder, const char* path, struct stat* status, int flags);
long extended_status_at(int folder, const char* path, int flags, unsigned mask, struct statx* status);
long make_folder_at(int folder, const char* path, mode_t mode);
long rename_at(int old_folder, const char* old_path, int new_folder, const char* new_path, unsigned flags);

}  // namespace teamtune::view
