#pragma once

// Users' text, made to stay text in each kind of output.

#include <string>
#include <string_view>
#include <teamtune/settings.hpp>

namespace teamtune {

/// Valid UTF-8 on one line: a control character is spelt out, as in \x1b.
std::string printable(std::string_view text);

/// Valid UTF-8 as it is. In any other text, each byte past ASCII is spelt out, as in \xe9, so that two stay two.
std::string as_utf8(std::string_view text);

/// For the content or an attribute of an XML or HTML element.
std::string xml_text(std::string_view text);

/// For a cell of a Markdown table. It is set as code, where GitHub and GitLab make no links or mentions.
std::string markdown_literal(std::string_view text);

/// A quoted CSV field that no spreadsheet takes for a formula.
std::string csv_field(std::string_view text);

/// A C++ string literal.
std::string cpp_string(std::string_view text);

/// A number, or a word as a string literal.
std::string cpp_value(const Value& value);

/// A comment for the end of a line, with these values; empty when there are none.
std::string cpp_comment(const Settings& settings);

/// A C++ list, as in {{"rows", 8}, {"layout", "left"}}.
std::string cpp_terms(const Settings& settings);

}  // namespace teamtune
