#pragma once

// Reads what a run has left in one of its folders, as view_layout.hpp has it.

#include <filesystem>
#include <map>
#include <set>

namespace teamtune {

/// Where this folder keeps the run's own version of an absolute path.
std::filesystem::path written_place(const std::filesystem::path& folder, const std::filesystem::path& path);

/// The regular files, by the user's path. One that was opened for writing and then only read is left out.
std::map<std::filesystem::path, std::filesystem::path> written_files(const std::filesystem::path& folder);

/// What exists among the user's files, and is different or gone for the run.
std::set<std::filesystem::path> changed_originals(const std::filesystem::path& folder);

/// Whether the run has made, changed or removed anything.
bool has_changes(const std::filesystem::path& folder);

/// Copies all that the run has made or changed into another such folder. Throws std::filesystem::filesystem_error.
void copy_written(const std::filesystem::path& folder, const std::filesystem::path& target);

/// Moves out what has no original, and adds its paths to `published`. Throws RunError.
void publish_new_files(const std::filesystem::path& folder, std::set<std::filesystem::path>& published);

}  // namespace teamtune
