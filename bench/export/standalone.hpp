#pragma once

// Headers that give an application a table's winners, and need nothing of teamtune.

#include <filesystem>
#include <map>
#include <string>
#include <vector>

#include "table/table_file.hpp"

namespace teamtune {

struct Standalone {
  /// The text of each, by its path within the export.
  std::map<std::string, std::string> files;
  /// The entries that change a launch, for each device.
  std::map<std::string, std::size_t> winners;
  /// The winners that it cannot have, for each reason.
  std::map<std::string, std::vector<std::string>> left_out;
};

Standalone standalone_of(const StoredTable& table);

/// Makes `folder` hold this export in place of any earlier one. Throws InputError, with nothing written, when a file of
/// that name is there and is no export's.
void write_standalone(const std::filesystem::path& folder, const Standalone& standalone);

}  // namespace teamtune
