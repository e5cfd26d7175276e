#pragma once

#include <string_view>

#include "verify/program/printed.hpp"

namespace teamtune {

/// From the text between the number and the one before, and the text up to the next, if `has_next`, or else the end.
PrintedNumber::Meaning meaning_between(std::string_view before, std::string_view after, bool has_next);

/// Whether a word is a verdict, such as "passed"; and whether it is a bad one, or a number that is not finite.
bool is_verdict(std::string_view word);
bool is_alarming(std::string_view word);

bool is_warning(std::string_view line);
bool reports_error(std::string_view line, bool has_numbers);

/// Whether the line has a word of `settings`, or is about ranks or threads.
bool may_echo(std::string_view line, std::string_view settings);

}  // namespace teamtune
