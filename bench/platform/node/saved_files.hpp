#pragma once

// --rewrites, for a program that cannot be given a view: it works on the real files, which are put back afterwards.

#include <filesystem>
#include <functional>
#include <string>
#include <vector>

namespace teamtune {

/// Keeps copies in a run's folder for the length of `run`. What that has made of the files goes where a view would have
/// it, and they are put back, also if it throws. The paths are absolute, and need not exist. Throws RunError.
void with_saved_files(const std::vector<std::string>& files, const std::filesystem::path& folder,
                      const std::function<void()>& run);

/// Whether the folder has the only good copy of something.
bool has_saved_files(const std::filesystem::path& folder);

/// Puts back what this folder has saved, if anything. Throws RunError.
void restore_saved_files(const std::filesystem::path& folder);

/// The same long after the run. The user may have changed a file since, so what is there is kept beside it.
void recover_saved_files(const std::filesystem::path& folder);

/// False unless both are regular files.
bool has_same_content(const std::filesystem::path& a, const std::filesystem::path& b);

}  // namespace teamtune
