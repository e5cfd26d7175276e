#pragma once

#include <string>
#include <teamtune/lookup.hpp>
#include <vector>

namespace teamtune {

/// A C++11 header that holds `rows` and a lookup over them, in namespace `name`, and needs only the standard
/// library. Throws InputError when `name` cannot name a namespace.
std::string table_header(const std::vector<TableRow>& rows, const std::string& name);

}  // namespace teamtune
