#pragma once

// The numbers in what a program prints, and what the words around them say that they are.

#include <cstdint>
#include <deque>
#include <map>
#include <span>
#include <string>
#include <string_view>
#include <unordered_map>
#include <vector>

namespace teamtune {

struct PrintedNumber {
  enum class Meaning : std::uint8_t {
    result,
    /// An amount of memory or of arithmetic, or a date, and so no result.
    cost,
    /// A time or a rate. It is the model's own, and a result, if plain runs agree on many digits of it.
    time,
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
  /// Whether `Expected` lets it have any value.
  bool is_loose = false;

  /// Those before its exponent.
  std::string digits() const;
  bool is_cost_or_time() const { return meaning == Meaning::cost || meaning == Meaning::time; }
};

/// The lines that differ only in their numbers.
struct LineGroup {
  /// With # for each number.
  std::string shape;
  std::deque<std::vector<PrintedNumber>> rows;
  bool is_in_warning = false;
  /// Whether the user has named its numbers as the results.
  bool is_named = false;
  /// For those: what stands before the first number of each row, such as the step that it is of.
  std::vector<std::string> labels{};
  /// Whether its rows must keep their order.
  bool is_ordered = false;
  /// Whether plain runs all print it equally often, as far as `Expected` knows.
  bool is_steady = true;
};

/// A line that warns, or reports an error.
struct Complaint {
  std::string line;
  bool is_error = false;
};

class Printed {
 public:
  /// Of lines with one shape, the last so many count; and of shapes, the first so many. Named results all count.
  static constexpr std::size_t most_rows = 100'000;
  static constexpr std::size_t most_shapes = 100'000;

  void add_line(std::string_view line);
  /// The same, with only these parts of the line as its numbers. They are results, whatever the words say.
  void add_line(std::string_view line, const std::vector<std::string_view>& captured);
  /// The next of one list of named results, in which only the order tells which is which.
  void add_in_order(std::string_view captured);

  /// In the order of their first lines.
  const std::vector<LineGroup>& groups() const { return groups_; }
  std::span<LineGroup> groups() { return groups_; }
  /// Null when no line has this shape.
  const LineGroup* find(const std::string& shape) const;
  /// The first of each shape.
  const std::map<std::string, Complaint>& complaints() const { return complaints_; }
  /// Whether both have each letter equally often, but for that of an exponent. False for named results.
  bool has_letters_of(const Printed& other) const { return !letters_.empty() && letters_ == other.letters_; }

 private:
  void add(const std::string& shape, std::vector<PrintedNumber> row, bool is_named);

  std::vector<LineGroup> groups_;
  std::unordered_map<std::string, std::size_t> position_by_shape_;
  /// The last line without numbers, which may head a table's columns.
  std::string heading_;
  std::map<std::string, Complaint> complaints_;
  std::vector<std::size_t> letters_;
  /// A warning goes on in the indented lines below it.
  bool is_in_warning_ = false;
};

}  // namespace teamtune
