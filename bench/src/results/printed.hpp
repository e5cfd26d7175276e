#pragma once

// The numbers in what a program prints, and what the words around them say that they are.

#include <cstdint>
#include <deque>
#include <string>
#include <string_view>
#include <unordered_map>
#include <vector>

namespace teamtune {

struct PrintedNumber {
  enum class Meaning : std::uint8_t {
    result,
    /// A time, a rate or an amount of memory, and so no result.
    cost,
    /// What a solver drives towards zero.
    residual,
    /// The same only if it is tiny.
    error,
    iterations,
    /// Iterations, if they are a solver's.
    steps,
    /// A checksum in hexadecimal, or a word such as PASSED. It has no value.
    word,
  };

  std::string text;
  double value = 0;
  Meaning meaning = Meaning::result;
};

/// The lines that differ only in their numbers.
struct LineGroup {
  /// With # for each number.
  std::string shape;
  std::deque<std::vector<PrintedNumber>> rows;
};

class Printed {
 public:
  /// Of lines with one shape, the last so many count; and of shapes, the first so many.
  static constexpr std::size_t most_rows = 100'000;
  static constexpr std::size_t most_shapes = 100'000;

  void add_line(std::string_view line);
  /// The same, with only these parts of the line as its numbers. They are results, whatever the words say.
  void add_line(std::string_view line, const std::vector<std::string>& captured);

  /// In the order of their first lines.
  const std::vector<LineGroup>& groups() const { return groups_; }
  /// Null when no line has this shape.
  const LineGroup* find(const std::string& shape) const;

 private:
  void add(const std::string& shape, std::vector<PrintedNumber> row);

  std::vector<LineGroup> groups_;
  std::unordered_map<std::string, std::size_t> position_by_shape_;
  /// The words of the last line without numbers, which may head a table's columns.
  std::vector<std::string> heading_;
};

}  // namespace teamtune
