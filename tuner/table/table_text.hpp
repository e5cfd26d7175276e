#pragma once

#include <string>

#include "table/table_file.hpp"

namespace teamtune {

/// The file, laid out for review: sorted, with each machine once, and an entry's decision on other lines than its
/// evidence. No value is changed, so the text of a table that was read from such a text is that text.
std::string table_text(StoredTable table);

}  // namespace teamtune
