#pragma once

// The HTML that all pages share.

#include <span>
#include <string>
#include <vector>

#include "chart.hpp"

namespace teamtune::plots {

/// Up to and with the heading. `title` is HTML already.
std::string page_start(const std::string& title);
std::string page_end();
/// What a page opens with: a list of sentences, and then its warnings.
std::string opening(std::span<const std::string> sentences, std::span<const std::string> warnings);

/// With `names_machines`, the title of a chart that is about one machine says which.
std::string figures(const std::vector<Chart>& charts, bool names_machines = false);
/// With a button that copies all of it.
std::string code_block(const std::string& code);
std::string in_table(std::string_view head, const std::string& body);

}  // namespace teamtune::plots
