#pragma once

// The files that the build puts into every page.

#include <string_view>

namespace teamtune::plots {

extern const std::string_view page_style;
/// Script elements.
extern const std::string_view page_scripts;
/// Script elements that hold Vega, or that link to it.
extern const std::string_view vega_elements;
extern const bool vega_is_embedded;

}  // namespace teamtune::plots
