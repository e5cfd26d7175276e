#pragma once

#include <filesystem>

#include "support/bulk.hpp"

namespace teamtune {

/// As read_plain_file. Of the ranks on one node, only the first reads the file. It keeps a copy in memory for as long
/// as it lives, from which the others read. A rank that cannot get at that copy reads the file itself.
Bulk<char> read_once_a_node(const std::filesystem::path& path);

}  // namespace teamtune
