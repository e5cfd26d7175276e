#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace teamtune {

/// A label as it is. For a kernel without one, Kokkos gives the types of its functor and work tag, mangled or not;
/// those become "Force<double>/Half" or "lambda 2 in solve". `is_brief` also drops nested template arguments from long
/// names.
std::string readable_name(const std::string& kokkos_name, bool is_brief = true);

/// The arguments of the first template in `text` whose name ends so.
std::vector<std::string> template_arguments(std::string_view text, const std::string& ending);

}  // namespace teamtune
