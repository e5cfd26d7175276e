#pragma once

// Numbers and their units, as programs print them. Each take_ function takes what it has read off the start of `text`.

#include <optional>
#include <string>
#include <string_view>
#include <utility>

namespace teamtune {

/// A number as C, C++, Fortran or Python prints it, NaN and hexadecimal too, and its length. That is zero when the text
/// starts with none.
std::pair<double, std::size_t> number_at_start(std::string_view text);

/// Zero for a word that is no unit of time.
double seconds_in_unit(const std::string& word);

/// Zero when there is none. Sets `fault` where its comma could mean two things.
double take_number(std::string_view& text, const char*& fault);

/// The seconds of a time such as 1:23.5 or 1-02:00:00.
std::optional<double> take_clock(std::string_view& text);

/// The seconds of a number with its unit of time and any smaller parts that follow, as in 1m23.5s.
std::optional<double> take_duration(double number, std::string_view& text, const char*& fault);

/// How many things a second a rate's unit stands for, as 1e9 for GB/s. Unless `is_asked_for`, it must be beyond doubt
/// that this is a unit, and that more is better.
std::optional<double> take_rate_unit(std::string_view& text, bool is_asked_for);

/// How much of the end of `before` is the larger parts of a duration that goes on behind it, as in "1 h, 2 min and ".
std::size_t larger_parts_length(std::string_view before);

}  // namespace teamtune
