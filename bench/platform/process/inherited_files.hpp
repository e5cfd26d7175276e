#pragma once

#include <string>
#include <vector>

namespace teamtune {

/// For a process that is about to become a command. The files that it has inherited open, as by `3>>log`, get
/// descriptors that neither change them nor move on for the next run. Files under `shared_paths` stay as they are.
void make_inherited_files_private(const std::vector<std::string>& shared_paths);

}  // namespace teamtune
