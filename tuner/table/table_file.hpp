#pragma once

#include <filesystem>

#include "support/files.hpp"

namespace teamtune {

/// Keeps other tuners, in this process or another, from saving to a table until the result dies. Throws InputError
/// for the table of a results folder, which is not theirs to change.
Descriptor lock_table(const std::filesystem::path& path);

}  // namespace teamtune
