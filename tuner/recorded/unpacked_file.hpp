#pragma once

#include <filesystem>
#include <string>

namespace teamtune {

/// The whole file, unpacked if it is gzipped. Throws InputError, also past the limit of 1 GiB.
std::string read_unpacked(const std::filesystem::path& path);

}  // namespace teamtune
