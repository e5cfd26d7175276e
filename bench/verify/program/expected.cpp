#include "verify/program/expected.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cctype>
#include <cmath>
#include <iterator>
#include <numeric>
#include <ranges>
#include <utility>

#include "support/escape.hpp"
#include "verify/program/meaning.hpp"

namespace teamtune {
namespace {

using Meaning = PrintedNumber::Meaning;
using Numbers = std::vector<PrintedNumber>;

std::string line_of(const std::string& shape, const Numbers& row) {
  constexpr std::size_t longest = 120;
  std::string line;
  auto number = row.begin();
  for (const char letter : shape)
    line += letter == '#' && number != row.end() ? (number++)->text : std::string(1, letter);
  return printable(line.size() > longest ? line.substr(0, longest) + "..." : line);
}

bool has_meaning(const LineGroup& group, Meaning meaning) {
  return std::ranges::count(group.rows.front(), meaning, &PrintedNumber::meaning) > 0;
}

// As in "iteration 7 residual 1e-3", and nothing else.
bool is_history(const LineGroup& group) {
  return group.rows.size() > 1 && !has_meaning(group, Meaning::result) && !has_meaning(group, Meaning::word) &&
         (has_meaning(group, Meaning::residual) || has_meaning(group, Meaning::error));
}

// A whole number at the start of a row may be its key.
bool is_field(const LineGroup& group) {
  return group.shape.find_first_not_of("# ,;") == std::string::npos &&
         std::ranges::any_of(group.rows, [](const Numbers& row) { return row[0].value != std::floor(row[0].value); });
}

// How far each column's numbers may move, whatever their own size.
std::vector<double> remainders_of(const LineGroup& group, double remainder) {
  constexpr double least_scale = 1e-8;
  std::vector<double> remainders(group.rows.front().size(), least_scale * remainder);
  for (const Numbers& row : group.rows) {
    for (std::size_t column = 0; column < row.size(); ++column)
      remainders[column] = std::max(remainders[column], remainder * std::min(std::abs(row[column].value), 1.0));
  }
  return remainders;
}

std::vector<std::size_t> sorted_by(const LineGroup& group, const std::vector<std::size_t>& columns) {
  std::vector<std::size_t> order(group.rows.size());
  std::iota(order.begin(), order.end(), 0);
  if (columns.empty()) return order;
  std::ranges::stable_sort(order, [&](std::size_t a, std::size_t b) {
    for (const std::size_t column : columns) {
      const PrintedNumber& first = group.rows[a][column];
      const PrintedNumber& second = group.rows[b][column];
      if (const auto by_value = std::strong_order(first.value, second.value); by_value != 0) return by_value < 0;
      if (first.text != second.text) return first.text < second.text;
    }
    return false;
  });
  return order;
}

// No clock gives so many digits twice.
bool is_precise(const PrintedNumber& number) {
  constexpr std::size_t many_digits = 5;
  const std::string digits = number.digits();
  const std::size_t first = digits.find_first_not_of('0');
  return first != std::string::npos && digits.find_last_not_of('0') - first + 1 >= many_digits;
}

// A count can go from one small number to another by chance.
Leeway for_line(const std::string& shape, Leeway leeway) {
  if (leeway.settings.empty() || may_echo(shape, leeway.setting_words)) return leeway;
  std::erase_if(leeway.settings, [](const auto& pair) { return std::max(pair.first, pair.second) <= 4; });
  return leeway;
}

// As when each rank or thread prints one. Fewer steps are less work.
bool follows_a_setting(const LineGroup& ours, std::size_t count, const Leeway& leeway) {
  const auto is_in_proportion = [&](const auto& pair) {
    return pair.first != pair.second &&
           pair.first * static_cast<double>(count) == pair.second * static_cast<double>(ours.rows.size());
  };
  std::pair product(1.0, 1.0);
  for (const auto& [default_value, value] : leeway.settings) {
    if (default_value != value) product = {product.first * default_value, product.second * value};
  }
  return count > 0 && !has_meaning(ours, Meaning::steps) && !has_meaning(ours, Meaning::iterations) &&
         (std::ranges::any_of(leeway.settings, is_in_proportion) || is_in_proportion(product));
}

// A time is the model's if plain runs repeat many digits of it. A column of times is the clock's if any of them moves.
void judge_times(LineGroup& ours, const LineGroup* theirs, bool is_second_run) {
  for (std::size_t column = 0; column < ours.rows.front().size(); ++column) {
    const auto is_same = [&](const Numbers& row, const Numbers& other) {
      return row[column].meaning != Meaning::time || row[column].text == other[column].text;
    };
    const bool moves = theirs == nullptr || !std::ranges::equal(ours.rows, theirs->rows, is_same);
    for (Numbers& row : ours.rows) {
      PrintedNumber& number = row[column];
      if (number.meaning == Meaning::time)
        number.is_loose = moves || (is_second_run ? !is_precise(number) : number.is_loose);
    }
  }
}

bool has_results_in(const LineGroup& group) {
  return group.is_steady && !std::ranges::all_of(group.rows | std::views::join, &PrintedNumber::is_loose);
}

struct Cell {
  std::size_t row;
  std::size_t column;
  const Numbers* theirs;
};

// Then the rows are known to be in the same order.
bool are_told_apart_alike(const LineGroup& ours, const LineGroup& theirs) {
  return ours.labels == theirs.labels && std::set(ours.labels.begin(), ours.labels.end()).size() == ours.rows.size();
}

// The groups have equally many rows. Ranks print in any order, so the rows are also tried sorted.
std::vector<Cell> differing_cells(const LineGroup& ours, const LineGroup& theirs, const Leeway& leeway) {
  const std::vector<double> remainders = remainders_of(ours, leeway.remainder);
  const auto differing_when_sorted_by = [&](const std::vector<std::size_t>& keys) {
    const std::vector<std::size_t> our_order = sorted_by(ours, keys);
    const std::vector<std::size_t> their_order = sorted_by(theirs, keys);
    std::vector<Cell> cells;
    for (std::size_t i = 0; i < our_order.size(); ++i) {
      const Numbers& row = theirs.rows[their_order[i]];
      for (std::size_t column = 0; column < row.size(); ++column) {
        const PrintedNumber& expected = ours.rows[our_order[i]][column];
        const bool is_remainder =
            expected.meaning != Meaning::word && std::abs(row[column].value - expected.value) < remainders[column];
        if (!expected.is_loose && !is_remainder && !agrees(row[column], expected, leeway))
          cells.push_back({.row = our_order[i], .column = column, .theirs = &row});
      }
    }
    return cells;
  };
  std::vector<Cell> cells = differing_when_sorted_by({});
  if (cells.empty() || ours.is_ordered || are_told_apart_alike(ours, theirs)) return cells;
  std::vector<std::size_t> keys;
  for (std::size_t column = 0; column < ours.rows.front().size(); ++column) {
    if (std::ranges::none_of(ours.rows, [&](const Numbers& row) { return row[column].is_loose; }))
      keys.push_back(column);
  }
  std::vector<Cell> sorted = differing_when_sorted_by(keys);
  return sorted.size() < cells.size() ? sorted : cells;
}

// On its way, a solver's residual may stray far from that of a plain run.
bool ends_alike(const LineGroup& ours, const LineGroup* theirs, Leeway leeway) {
  const auto count = static_cast<double>(ours.rows.size());
  leeway.has_solver = true;
  return theirs != nullptr && leeway.reorders != Leeway::Reorders::none && is_history(ours) &&
         std::abs(static_cast<double>(theirs->rows.size()) - count) <= std::max(2.0, 0.02 * count) &&
         std::ranges::equal(theirs->rows.back(), ours.rows.back(), [&](const auto& actual, const auto& expected) {
           return expected.is_loose || agrees(actual, expected, leeway);
         });
}

bool is_one_list(const LineGroup& group) { return group.is_named && group.is_ordered; }

std::string describe(const LineGroup& ours, const Cell& cell) {
  const Numbers& row = ours.rows[cell.row];
  const std::string was = line_of(ours.shape, row);
  const std::string is = line_of(ours.shape, *cell.theirs);
  if (is_one_list(ours)) return fmt::format("result {} is {}, and the default's {}", cell.row + 1, is, was);
  if (is != was) return fmt::format("it printed '{}', where a plain run printed '{}'", is, was);
  return printable(fmt::format("it printed {} as number {} of the line '{}', where a plain run printed {}",
                               (*cell.theirs)[cell.column].text, cell.column + 1, was, row[cell.column].text));
}

// The other rows of a column that differs agree only by chance. A few lines of one shape may be a result and a time.
void loosen(LineGroup& group, const std::vector<Cell>& cells) {
  constexpr std::size_t many_rows = 8;
  const std::size_t enough = group.rows.size() < many_rows ? 2 : 1;
  std::vector<std::size_t> counts(group.rows.front().size());
  for (const Cell& cell : cells) {
    group.rows[cell.row][cell.column].is_loose = true;
    if (++counts[cell.column] != enough) continue;
    for (Numbers& row : group.rows) row[cell.column].is_loose = true;
  }
}

bool is_as_often_in(const Printed& other, const LineGroup& group) {
  const LineGroup* same = other.find(group.shape);
  return same != nullptr && same->rows.size() == group.rows.size();
}

// Whether they are the same numbers, but that some have run together, as 16 and 16 do in 1616.
bool are_same_but_joined(std::array<std::vector<std::string>, 2> sides) {
  for (auto& numbers : sides) std::ranges::sort(numbers);
  std::array<std::vector<std::string>, 2> unmatched;
  std::array<std::string, 2> digits;
  for (const std::size_t side : {0, 1}) {
    std::ranges::set_difference(sides.at(side), sides.at(1 - side), std::back_inserter(unmatched.at(side)));
    for (const std::string& number : unmatched.at(side)) digits.at(side) += number;
    std::ranges::sort(digits.at(side));
  }
  const auto are_all_joined = [](const auto& numbers, const auto& others) {
    return std::ranges::all_of(numbers, [&](const std::string& number) {
      return std::ranges::any_of(others, [&](const std::string& other) {
        return number.find(other) != std::string::npos || other.find(number) != std::string::npos;
      });
    });
  };
  return digits[0] == digits[1] && are_all_joined(unmatched[0], unmatched[1]) &&
         are_all_joined(unmatched[1], unmatched[0]);
}

// Ranks that print a line in pieces tear one another's. All that was printed is then still there, in other lines.
// Nothing tells a time from a result in such a line, so every number must be.
bool has_torn_lines(const Printed& ours, const Printed& theirs) {
  if (!ours.has_letters_of(theirs)) return false;
  bool has_words = false;
  std::array<std::vector<std::string>, 2> numbers;
  for (const Printed* side : {&ours, &theirs}) {
    for (const LineGroup& group : side->groups()) {
      if (is_as_often_in(side == &ours ? theirs : ours, group)) continue;
      has_words =
          has_words || std::ranges::any_of(group.shape, [](unsigned char letter) { return std::isalpha(letter) != 0; });
      for (const PrintedNumber& number : group.rows | std::views::join)
        numbers.at(side == &ours ? 0 : 1).emplace_back(number.text);
    }
  }
  return has_words && are_same_but_joined(std::move(numbers));
}

}  // namespace

Expected::Expected(Printed first, bool is_file) : first_(std::move(first)) {
  for (const auto& [shape, complaint] : first_.complaints()) complaints_.insert(shape);
  for (LineGroup& group : first_.groups()) {
    if (is_file) group.is_ordered = is_field(group);
    for (PrintedNumber& number : group.rows | std::views::join) number.is_loose = number.is_cost_or_time();
  }
}

bool Expected::has_results() const { return std::ranges::any_of(first_.groups(), has_results_in); }

bool Expected::has_solver() const {
  return std::ranges::any_of(first_.groups(), [](const LineGroup& group) {
    return has_meaning(group, Meaning::residual) || has_meaning(group, Meaning::iterations);
  });
}

// Lines whose words differ, as by a file's name, are paired in their order.
std::vector<const LineGroup*> Expected::partners_in(const Printed& run) const {
  std::deque<const LineGroup*> strangers;
  for (const LineGroup& group : run.groups()) {
    if (first_.find(group.shape) == nullptr) strangers.push_back(&group);
  }
  std::vector<const LineGroup*> partners;
  for (const LineGroup& group : first_.groups()) {
    const auto has_its_columns = [&](const LineGroup* other) {
      return other->rows.front().size() == group.rows.front().size() && other->is_in_warning == group.is_in_warning;
    };
    const LineGroup* partner = run.find(group.shape);
    if (partner == nullptr) {
      const auto stranger = std::ranges::find_if(strangers, has_its_columns);
      if (stranger != strangers.end()) {
        partner = *stranger;
        strangers.erase(stranger);
      }
    }
    partners.push_back(partner);
  }
  return partners;
}

std::string Expected::add_plain_run(const Printed& run, const Leeway& leeway) {
  std::string found;
  const bool is_second_run = !std::exchange(has_several_runs_, true);
  for (const auto& [shape, complaint] : run.complaints()) complaints_.insert(shape);
  const auto partners = partners_in(run);
  const Leeway rounding{.reorders = std::max(leeway.reorders, Leeway::Reorders::doubles),
                        .tolerance = leeway.tolerance,
                        .has_solver = has_solver()};
  for (auto partner = partners.begin(); LineGroup& ours : first_.groups()) {
    const LineGroup* theirs = *partner++;
    if (!ours.is_steady) continue;
    judge_times(ours, theirs, is_second_run);
    if (theirs == nullptr || theirs->rows.size() != ours.rows.size()) {
      ours.is_steady = ends_alike(ours, theirs, rounding);
      if (ours.is_steady) reorders_ = rounding.reorders;
      if (!ours.is_steady)
        found = "plain runs differ in how often they print '" + line_of(ours.shape, ours.rows[0]) + '\'';
      continue;
    }
    ours.is_ordered = ours.is_ordered && differing_cells(ours, *theirs, rounding).empty();
    const std::vector<Cell> cells = differing_cells(ours, *theirs, rounding);
    if (cells.empty() && !differing_cells(ours, *theirs, {}).empty()) reorders_ = rounding.reorders;
    if (!cells.empty() && found.empty()) found = describe(ours, cells.front());
    loosen(ours, cells);
  }
  return found;
}

std::string Expected::difference(const Printed& run, Leeway leeway) const {
  leeway.reorders = std::max(leeway.reorders, reorders_);
  leeway.has_solver = has_solver();
  const bool is_torn = has_torn_lines(first_, run);
  const auto partners = partners_in(run);
  for (auto partner = partners.begin(); const LineGroup& ours : first_.groups()) {
    const LineGroup* theirs = *partner++;
    if ((leeway.is_another_config() && ours.is_in_warning) || (is_torn && !is_as_often_in(run, ours))) continue;
    if (!has_results_in(ours) || ends_alike(ours, theirs, leeway)) continue;
    const std::size_t count = theirs != nullptr ? theirs->rows.size() : 0;
    if (count != ours.rows.size()) {
      if (follows_a_setting(ours, count, leeway)) continue;
      if (is_one_list(ours)) return fmt::format("it printed {} results, and the default {}", count, ours.rows.size());
      return fmt::format("it printed {} line(s) like '{}', where a plain run printed {}", count,
                         line_of(ours.shape, ours.rows.back()), ours.rows.size());
    }
    if (const auto cells = differing_cells(ours, *theirs, for_line(ours.shape, leeway)); !cells.empty())
      return describe(ours, cells.front());
  }
  // An alarming number or a complaint that is new would have brought letters with it.
  if (is_torn) return {};
  for (const LineGroup& group : run.groups()) {
    const bool matters = group.is_named || std::ranges::any_of(group.rows.front(), is_alarming, &PrintedNumber::text);
    if (matters && first_.find(group.shape) == nullptr && std::ranges::count(partners, &group) == 0)
      return fmt::format("it printed '{}', which no plain run did", line_of(group.shape, group.rows.front()));
  }
  for (const auto& [shape, complaint] : run.complaints()) {
    if (!complaints_.contains(shape) && (complaint.is_error || !leeway.is_another_config()))
      return fmt::format("it printed '{}', which no plain run did", line_of(complaint.line, {}));
  }
  return {};
}

}  // namespace teamtune
