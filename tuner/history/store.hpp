#pragma once

// A history on disk: STORE/launches/COMMIT/NAME.json, a file for each launch. No file is ever changed, and no two jobs
// choose one name. So jobs need no lock, and their git commits cannot conflict.

#include <filesystem>
#include <vector>

#include "history/stored_launch.hpp"

namespace teamtune {

/// Adds launches of one commit, and returns how many of them the store did not have. Throws InputError and RunError.
std::size_t add_to_store(const std::filesystem::path& store, std::vector<StoredLaunch> launches);

/// Every launch, once. Throws InputError, also when there is none.
std::vector<StoredLaunch> read_store(const std::filesystem::path& store);

}  // namespace teamtune
