#include "verify/program/printed.hpp"

#include <algorithm>
#include <cctype>
#include <climits>
#include <functional>
#include <ranges>

#include "platform/process/units.hpp"
#include "support/text.hpp"
#include "verify/program/meaning.hpp"

namespace teamtune {
namespace {

using Meaning = PrintedNumber::Meaning;

bool is_digit(unsigned char letter) { return std::isdigit(letter) != 0; }
bool is_in_name(unsigned char letter) { return std::isalnum(letter) != 0 || letter == '_'; }

// A line as its numbers, and the text before each and after the last.
struct SplitLine {
  std::vector<std::string> texts{""};
  std::vector<PrintedNumber> numbers;

  void add(std::string_view text, double value, Meaning meaning) {
    numbers.push_back({.text = std::string(text), .value = value, .meaning = meaning});
    texts.emplace_back();
  }

  // Columns are padded to the width of their numbers.
  std::string shape() const {
    std::string shape;
    for (const std::string& text : texts) {
      if (&text != texts.data()) shape += '#';
      for (const char letter : text) {
        // A # of the line's own must not pass for a number.
        const bool is_blank = letter == '#' || std::isspace(static_cast<unsigned char>(letter)) != 0;
        if (!is_blank || !shape.ends_with(' ')) shape += is_blank ? ' ' : letter;
      }
    }
    return std::string(trim(shape));
  }
};

// Zero when the text starts with no clock. A long first part, or a comma, more likely parts two results.
std::size_t clock_length(std::string_view text) {
  const std::string_view clock = text.substr(0, text.find_first_not_of("0123456789:."));
  std::string_view rest = clock;
  return clock.find(':') <= 2 && take_clock(rest) ? clock.size() : 0;
}

bool is_checksum(std::string_view word) {
  constexpr std::size_t shortest = 8;
  return word.size() >= shortest && word.find_first_not_of("0123456789abcdefABCDEF") == std::string_view::npos &&
         std::ranges::any_of(word, is_digit);
}

SplitLine split_line(std::string_view line) {
  SplitLine split;
  for (std::size_t at = 0; at < line.size();) {
    const std::string_view rest = line.substr(at);
    const std::string_view word = rest.substr(0, std::ranges::find_if_not(rest, is_in_name) - rest.begin());
    const bool may_be_number = std::string_view("0123456789+-.nNiI").find(rest[0]) != std::string_view::npos &&
                               (at == 0 || is_digit(rest[0]) || !is_in_name(line[at - 1]) || rest[0] == '-');
    const auto [value, length] = may_be_number ? number_at_start(rest) : std::pair<double, std::size_t>();
    std::size_t taken = word.size();
    if (const std::size_t clock = clock_length(rest); clock > 0) {
      split.add(rest.substr(0, taken = clock), 0, Meaning::cost);
    } else if ((is_checksum(word) && length < word.size()) || is_verdict(word)) {
      split.add(word, 0, Meaning::word);
    } else if (length > 0) {
      split.add(rest.substr(0, taken = length), value, Meaning::result);
    } else {
      split.texts.back() += rest.substr(0, taken = std::max<std::size_t>(1, taken));
    }
    at += taken;
  }
  return split;
}

bool has_letters(std::string_view text) {
  return std::ranges::any_of(text, [](unsigned char letter) { return std::isalpha(letter) != 0; });
}

std::vector<std::string_view> parts_of(std::string_view text, char mark) {
  std::vector<std::string_view> parts;
  for (const auto part : std::views::split(text, mark)) parts.emplace_back(part.begin(), part.end());
  return parts;
}

// The heading of each number's column; empty when the line is no row of that table.
std::vector<std::string_view> column_headings(const SplitLine& line, std::string_view heading) {
  std::vector<std::string_view> headings;
  if (const auto columns = parts_of(heading, '|'); columns.size() > 1) {
    std::size_t column = 0;
    for (const std::string& text : line.texts) {
      column += std::ranges::count(text, '|');
      if (column < columns.size() && headings.size() < line.numbers.size()) headings.emplace_back(columns[column]);
    }
    if (column + 1 == columns.size()) return headings;
    headings.clear();
  }
  for (const std::string_view word : parts_of(heading, ' ')) {
    if (has_letters(word)) headings.push_back(word);
  }
  const bool is_row = headings.size() == line.numbers.size() && std::ranges::none_of(line.texts, has_letters);
  return is_row ? headings : std::vector<std::string_view>();
}

// A number with no words of its own goes by its column's heading, or else by the last label in its line.
void give_meanings(SplitLine& line, std::string_view heading) {
  const std::vector<std::string_view> headings = column_headings(line, heading);
  std::string_view label;
  for (std::size_t i = 0; i < line.numbers.size(); ++i) {
    std::string_view before = line.texts[i];
    // The first word may be the unit of the number before.
    if (i > 0 && line.numbers[i - 1].is_cost_or_time() &&
        PrintedNumber{.text = {}, .meaning = meaning_between("", before, true)}.is_cost_or_time()) {
      before = trim(before);
      before.remove_prefix(std::min(before.size(), before.find_first_of(" \t,;")));
    }
    if (!headings.empty() || has_letters(before)) label = headings.empty() ? before : headings[i];
    if (line.numbers[i].meaning == Meaning::result)
      line.numbers[i].meaning = meaning_between(label, line.texts[i + 1], i + 1 < line.numbers.size());
  }
}

}  // namespace

std::string PrintedNumber::digits() const {
  std::string digits = text.substr(0, text.find_first_of("eEdD"));
  std::erase_if(digits, std::not_fn(is_digit));
  return digits;
}

void Printed::add(const std::string& shape, std::vector<PrintedNumber> row, bool is_named) {
  if (!is_named && groups_.size() == most_shapes && find(shape) == nullptr) return;
  const auto [position, is_new] = position_by_shape_.try_emplace(shape, groups_.size());
  if (is_new) groups_.push_back({.shape = shape, .rows = {}, .is_in_warning = is_in_warning_, .is_named = is_named});
  auto& rows = groups_[position->second].rows;
  if (!is_named && rows.size() == most_rows) rows.pop_front();
  rows.push_back(std::move(row));
}

void Printed::add_line(std::string_view line) {
  letters_.resize(UCHAR_MAX + 1);
  for (const unsigned char letter : line)
    letters_[letter] += std::isalpha(letter) != 0 && letter != 'e' && letter != 'E' ? 1 : 0;
  SplitLine split = split_line(line);
  const bool warns = is_warning(line);
  const bool is_error = reports_error(line, !split.numbers.empty());
  is_in_warning_ = warns || (is_in_warning_ && (line.starts_with(' ') || line.starts_with('\t')));
  if ((warns || is_error) && complaints_.size() < most_shapes)
    complaints_.try_emplace(split.shape(), Complaint{.line = std::string(trim(line)), .is_error = is_error});
  if (split.numbers.empty()) {
    if (!has_letters(line)) return;
    heading_ = line;
    std::ranges::replace(heading_, '\t', ' ');
    return;
  }
  give_meanings(split, heading_);
  add(split.shape(), std::move(split.numbers), false);
}

void Printed::add_line(std::string_view line, const std::vector<std::string_view>& captured) {
  std::string label(line.substr(0, captured.front().data() - line.data()));
  SplitLine split;
  for (const std::string_view text : captured) {
    const std::size_t at = std::min(line.find(text), line.size());
    split.texts.back() = split_line(line.substr(0, at)).texts.back();
    split.add(text, number_at_start(text).first, Meaning::result);
    line.remove_prefix(std::min(line.size(), at + text.size()));
  }
  split.texts.back() = split_line(line).texts.front();
  give_meanings(split, {});
  for (PrintedNumber& number : split.numbers) {
    if (number.is_cost_or_time()) number.meaning = Meaning::result;
  }
  const std::string shape = split.shape();
  add(shape, std::move(split.numbers), true);
  groups_[position_by_shape_.at(shape)].labels.push_back(std::move(label));
}

void Printed::add_in_order(std::string_view captured) {
  add("#", {{.text = std::string(captured), .value = number_at_start(captured).first}}, true);
  groups_.back().is_ordered = true;
}

const LineGroup* Printed::find(const std::string& shape) const {
  const auto position = position_by_shape_.find(shape);
  return position == position_by_shape_.end() ? nullptr : &groups_[position->second];
}

}  // namespace teamtune
