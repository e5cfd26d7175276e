#pragma once

#include <cstdint>
#include <functional>
#include <istream>
#include <string>
#include <string_view>
#include <vector>

namespace teamtune::kernels {

/// Cuts a stream into blocks of whole lines, whichever way they end.
class Blocks {
 public:
  Blocks(std::istream& in, std::size_t bytes) : in_(in), bytes_(bytes) {}

  /// Empty at the end. Only a line that is over the limit of `Lines` is cut.
  std::string next();

 private:
  std::istream& in_;
  std::size_t bytes_;
  std::string unfinished_;
};

/// The lines of a text as words, with errors that say where. What follows a % is a comment.
class Lines {
 public:
  /// `text` comes after so many lines of the file `name`. When it is used up, `more` gives the next.
  Lines(std::string_view text, const std::string& name, std::size_t lines_before,
        std::function<std::string_view()> more = {})
      : rest_(text), name_(name), number_(lines_before), more_(std::move(more)) {}

  /// Moves to the next line that is not blank. False at the end.
  bool next();
  /// The same, passing comments too.
  bool next_data();

  const std::vector<std::string_view>& words() const { return words_; }
  /// Each reads one of the words, and calls it `what` if it is no such number.
  std::int64_t whole_number(std::size_t index, const char* what) const;
  double real_number(std::size_t index, const char* what) const;

  std::size_t number() const { return number_; }
  std::string_view rest() const { return rest_; }
  std::string place() const;
  /// Throws InputError.
  [[noreturn]] void refuse(std::string_view why) const;

 private:
  void read_line();

  std::string_view rest_;
  const std::string& name_;
  std::size_t number_;
  std::function<std::string_view()> more_;
  std::vector<std::string_view> words_;
};

}  // namespace teamtune::kernels
