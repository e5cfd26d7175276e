#pragma once

// The HTML that all pages share.

#include <string>
#include <vector>

#include "chart.hpp"

namespace teamtune::plots {

/// Up to and with the heading. `title` is HTML already.
std::string page_start(const std::string& title);
std::string page_end();

/// With `names_machines`, the title of a chart that is about one machine says which.
std::string figures(const std::vector<Chart>& charts, bool names_machines = false);
/// With a button that copies all of it.
std::string code_block(const std::string& code);
std::string in_table(std::string_view head, const std::string& body);

}  // namespace teamtune::plots
