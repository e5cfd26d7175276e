#include "sparse/lines.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <bit>
#include <boost/endian/conversion.hpp>
#include <charconv>
#include <cmath>
#include <cstdlib>
#include <teamtune/errors.hpp>
#include <utility>

namespace teamtune::kernels {
namespace {

constexpr std::size_t max_line_bytes = 1U << 20U;

// The last is how DOS ended a file.
bool is_blank(char letter) { return letter == ' ' || letter == '\t' || letter == '\x1a'; }

bool ends_line(char letter) { return letter == '\n' || letter == '\r' || letter == '\0'; }

bool is_in_word(char letter) { return letter > ' ' || (!is_blank(letter) && !ends_line(letter)); }

const char* end_of_word(const char* at, const char* end) {
  // Eight letters at a time, up to the first that is a blank or a control.
  constexpr std::uint64_t each = 0x0101010101010101;
  for (; end - at >= 8; at += 8) {
    const std::uint64_t letters = boost::endian::load_little_u64(reinterpret_cast<const unsigned char*>(at));
    if (const std::uint64_t low = (letters - (each * '!')) & ~letters & (each * 0x80); low != 0) {
      at += std::countr_zero(low) / 8;
      break;
    }
  }
  while (at != end && is_in_word(*at)) ++at;
  return at;
}

template <class Number>
std::errc parse_word(std::string_view word, Number& value) {
  if (word.starts_with('+') && !word.starts_with("+-")) word.remove_prefix(1);
  const auto [end, error] = std::from_chars(word.begin(), word.end(), value);
  return end != word.end() ? std::errc::invalid_argument : error;
}

[[noreturn]] void refuse_number(const Lines& lines, std::string_view word, const char* what, std::errc error) {
  lines.refuse(error == std::errc::result_out_of_range ? fmt::format("{} {:.40} is out of range", what, word)
                                                       : fmt::format("'{:.40}' is not a valid {}", word, what));
}

}  // namespace

std::string Blocks::next() {
  std::string block = std::exchange(unfinished_, {});
  while (in_) {
    const std::size_t known = block.size();
    block.resize(known + bytes_);
    block.resize(known + in_.read(&block[known], static_cast<std::streamsize>(bytes_)).gcount());
    if (!in_) break;
    // A CR at the very end may be half of a CR LF.
    const std::size_t end = block.find_last_of("\r\n", block.size() - (block.back() == '\r' ? 2 : 1));
    if (end != std::string::npos) {
      unfinished_ = block.substr(end + 1);
      block.resize(end + 1);
      break;
    }
    if (block.size() > max_line_bytes + 1) break;
  }
  return block;
}

bool Lines::next() {
  words_.clear();
  while (words_.empty()) {
    if (rest_.empty() && more_) rest_ = more_();
    if (rest_.empty()) return false;
    read_line();
  }
  return true;
}

bool Lines::next_data() {
  while (next()) {
    if (!words_.front().starts_with('%')) return true;
  }
  return false;
}

void Lines::read_line() {
  ++number_;
  const char* at = rest_.begin();
  const char* const end = rest_.end();
  while (at != end && !ends_line(*at)) {
    const char* const start = at;
    at = is_blank(*at) ? at : end_of_word(at, end);
    if (at == start) {
      ++at;
    } else if (*start == '%' && !words_.empty()) {
      at = std::find_if(at, end, ends_line);
    } else {
      words_.emplace_back(start, at);
    }
  }
  if (at != end && *at == '\0') refuse("this is not plain text; save it as UTF-8 if it is UTF-16");
  if (static_cast<std::size_t>(at - rest_.begin()) > max_line_bytes) refuse("the line is over the limit of 1 MiB");
  rest_ = {at, end};
  if (!rest_.empty()) rest_.remove_prefix(rest_.starts_with("\r\n") ? 2 : 1);
}

std::int64_t Lines::whole_number(std::size_t index, const char* what) const {
  std::int64_t value = 0;
  if (const std::errc error = parse_word(words_[index], value); error != std::errc())
    refuse_number(*this, words_[index], what, error);
  return value;
}

double Lines::real_number(std::size_t index, const char* what) const {
  double value = 0;
  std::errc error = parse_word(words_[index], value);
  if (error != std::errc()) {
    // Fortran writes exponents with a D.
    std::string word(words_[index]);
    std::ranges::replace_if(word, [](char letter) { return letter == 'D' || letter == 'd'; }, 'e');
    error = parse_word(word, value);
    // What is too small for a double is zero, and what is too large stays an error.
    if (error == std::errc::result_out_of_range) value = std::strtod(word.c_str(), nullptr);
    if (error == std::errc::result_out_of_range && std::isfinite(value)) return value;
  }
  if (error != std::errc() || !std::isfinite(value)) refuse_number(*this, words_[index], what, error);
  return value;
}

std::string Lines::place() const { return fmt::format("{}, line {}", name_, std::max<std::size_t>(number_, 1)); }

void Lines::refuse(std::string_view why) const { throw InputError(fmt::format("{}: {}", place(), why)); }

}  // namespace teamtune::kernels
