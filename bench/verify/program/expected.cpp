#include "verify/program/expected.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <numeric>
#include <teamtune/escape.hpp>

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

std::vector<std::size_t> in_order(const LineGroup& group) {
  std::vector<std::size_t> order(group.rows.size());
  std::iota(order.begin(), order.end(), 0);
  return order;
}

std::vector<std::size_t> sorted_by(const LineGroup& group, const std::vector<std::size_t>& columns) {
  std::vector<std::size_t> order = in_order(group);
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

}  // namespace

Expected::Expected(Printed first, bool is_file) : first_(std::move(first)) {
  for (const auto& [shape, complaint] : first_.complaints()) complaints_.insert(shape);
  for (const LineGroup& group : first_.groups()) {
    auto& is_loose = masks_.emplace_back().is_loose;
    masks_.back().is_ordered = is_file && is_field(group);
    for (const Row& row : group.rows) {
      std::ranges::transform(row, std::back_inserter(is_loose.emplace_back()), [](const PrintedNumber& number) {
        return number.meaning == Meaning::cost || (number.meaning == Meaning::time && !is_precise(number));
      });
    }
    has_solver_ = has_solver_ || has_meaning(group, Meaning::residual) || has_meaning(group, Meaning::iterations);
  }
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

bool Expected::counts(std::size_t group, std::size_t row, std::size_t column) const {
  return !masks_[group].is_loose[row][column] &&
         (has_several_runs_ || first_.groups()[group].rows[row][column].meaning != Meaning::time);
}

// A column of times is the clock's if any of them moves at all.
void Expected::loosen_moving_times(std::size_t group, const LineGroup* theirs) {
  const auto& rows = first_.groups()[group].rows;
  auto& is_loose = masks_[group].is_loose;
  for (std::size_t column = 0; column < rows.front().size(); ++column) {
    const auto is_steady = [&](const Row& ours, const Row& other) {
      return ours[column].meaning != Meaning::time || ours[column].text == other[column].text;
    };
    if (theirs != nullptr && std::ranges::equal(rows, theirs->rows, is_steady)) continue;
    for (std::size_t row = 0; row < rows.size(); ++row) {
      if (rows[row][column].meaning == Meaning::time) is_loose[row][column] = true;
    }
  }
}

bool Expected::has_results(std::size_t group) const {
  const auto& rows = first_.groups()[group].rows;
  for (std::size_t row = 0; row < rows.size() && masks_[group].is_steady; ++row) {
    for (std::size_t column = 0; column < rows[row].size(); ++column) {
      if (counts(group, row, column)) return true;
    }
  }
  return false;
}

bool Expected::has_results() const {
  for (std::size_t group = 0; group < masks_.size(); ++group) {
    if (has_results(group)) return true;
  }
  return false;
}

// The groups have equally many rows. Ranks print in any order, so the rows are also tried sorted.
std::vector<Expected::Cell> Expected::differing_cells(std::size_t group, const LineGroup& theirs,
                                                      const Leeway& leeway) const {
  const LineGroup& ours = first_.groups()[group];
  const std::vector<double> remainders = remainders_of(ours, leeway.remainder);
  const auto differing = [&](const std::vector<std::size_t>& our_order, const std::vector<std::size_t>& their_order) {
    std::vector<Cell> cells;
    for (std::size_t i = 0; i < our_order.size(); ++i) {
      const Row& row = theirs.rows[their_order[i]];
      for (std::size_t column = 0; column < row.size(); ++column) {
        const PrintedNumber& expected = ours.rows[our_order[i]][column];
        const bool is_remainder =
            expected.meaning != Meaning::word && std::abs(row[column].value - expected.value) < remainders[column];
        if (counts(group, our_order[i], column) && !is_remainder && !agrees(row[column], expected, leeway, has_solver_))
          cells.push_back({.row = our_order[i], .column = column, .theirs = &row});
      }
    }
    return cells;
  };
  const std::vector<std::size_t> order = in_order(ours);
  std::vector<Cell> cells = differing(order, order);
  if (cells.empty() || masks_[group].is_ordered) return cells;
  std::vector<std::size_t> keys;
  for (std::size_t column = 0; column < ours.rows.front().size(); ++column) {
    if (std::ranges::all_of(order, [&](std::size_t row) { return counts(group, row, column); })) keys.push_back(column);
  }
  std::vector<Cell> sorted = differing(sorted_by(ours, keys), sorted_by(theirs, keys));
  return sorted.size() < cells.size() ? sorted : cells;
}

// On its way, a solver's residual may stray far from that of a plain run.
bool Expected::ends_alike(std::size_t group, const LineGroup& theirs, const Leeway& leeway) const {
  const LineGroup& ours = first_.groups()[group];
  const auto count = static_cast<double>(ours.rows.size());
  if (leeway.reorders == Leeway::Reorders::none || !is_history(ours) ||
      std::abs(static_cast<double>(theirs.rows.size()) - count) > std::max(2.0, 0.02 * count))
    return false;
  for (std::size_t column = 0; column < ours.rows.back().size(); ++column) {
    if (counts(group, ours.rows.size() - 1, column) &&
        !agrees(theirs.rows.back()[column], ours.rows.back()[column], leeway, true))
      return false;
  }
  return true;
}

std::string Expected::describe(std::size_t group, const Cell& cell) const {
  const LineGroup& ours = first_.groups()[group];
  const Row& row = ours.rows[cell.row];
  const std::string was = line_of(ours.shape, row);
  const std::string is = line_of(ours.shape, *cell.theirs);
  if (is != was) return fmt::format("it printed '{}', where a plain run printed '{}'", is, was);
  return printable(fmt::format("it printed {} as number {} of the line '{}', where a plain run printed {}",
                               (*cell.theirs)[cell.column].text, cell.column + 1, was, row[cell.column].text));
}

std::string Expected::add_plain_run(const Printed& run, const Leeway& leeway) {
  std::string found;
  has_several_runs_ = true;
  for (const auto& [shape, complaint] : run.complaints()) complaints_.insert(shape);
  const auto partners = partners_in(run);
  const Leeway rounding{.reorders = std::max(leeway.reorders, Leeway::Reorders::doubles),
                        .tolerance = leeway.tolerance};
  for (std::size_t group = 0; group < masks_.size(); ++group) {
    const LineGroup& ours = first_.groups()[group];
    const LineGroup* theirs = partners[group];
    Mask& mask = masks_[group];
    if (!mask.is_steady) continue;
    loosen_moving_times(group, theirs);
    if (theirs == nullptr || theirs->rows.size() != ours.rows.size()) {
      mask.is_steady = theirs != nullptr && ends_alike(group, *theirs, rounding);
      if (mask.is_steady) reorders_ = rounding.reorders;
      if (!mask.is_steady)
        found = "plain runs differ in how often they print '" + line_of(ours.shape, ours.rows[0]) + '\'';
      continue;
    }
    mask.is_ordered = mask.is_ordered && differing_cells(group, *theirs, rounding).empty();
    const std::vector<Cell> cells = differing_cells(group, *theirs, rounding);
    if (cells.size() < differing_cells(group, *theirs, {}).size() && cells.empty()) reorders_ = rounding.reorders;
    std::vector<std::size_t> counts(ours.rows.front().size());
    for (const Cell& cell : cells) {
      if (found.empty()) found = describe(group, cell);
      mask.is_loose[cell.row][cell.column] = true;
      ++counts[cell.column];
    }
    // The other rows of such a column agree only by chance. A few lines of one shape may be a result and a time.
    constexpr std::size_t many_rows = 8;
    for (std::size_t column = 0; column < counts.size(); ++column) {
      if (counts[column] < (ours.rows.size() < many_rows ? 2U : 1U)) continue;
      for (auto& row : mask.is_loose) row[column] = true;
    }
  }
  return found;
}

std::string Expected::difference(const Printed& run, Leeway leeway) const {
  leeway.reorders = std::max(leeway.reorders, reorders_);
  const auto partners = partners_in(run);
  for (std::size_t group = 0; group < masks_.size(); ++group) {
    const LineGroup& ours = first_.groups()[group];
    const LineGroup* theirs = partners[group];
    if (leeway.is_another_config() && ours.is_in_warning) continue;
    if (!has_results(group) || (theirs != nullptr && ends_alike(group, *theirs, leeway))) continue;
    const std::size_t count = theirs != nullptr ? theirs->rows.size() : 0;
    if (count != ours.rows.size()) {
      if (follows_a_setting(ours, count, leeway)) continue;
      return fmt::format("it printed {} line(s) like '{}', where a plain run printed {}", count,
                         line_of(ours.shape, ours.rows.back()), ours.rows.size());
    }
    if (const auto cells = differing_cells(group, *theirs, for_line(ours.shape, leeway)); !cells.empty())
      return describe(group, cells.front());
  }
  for (const LineGroup& group : run.groups()) {
    if (std::ranges::any_of(group.rows.front(), is_alarming, &PrintedNumber::text) &&
        std::ranges::count(partners, &group) == 0)
      return fmt::format("it printed '{}', which no plain run did", line_of(group.shape, group.rows.front()));
  }
  for (const auto& [shape, complaint] : run.complaints()) {
    if (!complaints_.contains(shape) && (complaint.is_error || !leeway.is_another_config()))
      return fmt::format("it printed '{}', which no plain run did", line_of(complaint.line, {}));
  }
  return {};
}

}  // namespace teamtune
