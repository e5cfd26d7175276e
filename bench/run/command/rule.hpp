#pragma once

#include <string>
#include <teamtune/settings.hpp>
#include <vector>

namespace teamtune {

/// What --where asks of a config, as in "ranks * threads <= cores".
///
///     rule = comparison, joined by "and" and "or"        comparison = sum (< <= == != >= >) sum, or a (rule)
///     sum  = numbers, names and (sums), joined by + - * / %        or a 'word', to compare with == or !=
class Rule {
 public:
  /// Throws InputError.
  explicit Rule(std::string text);

  /// Throws InputError for bad syntax, a name that `values` lacks, or arithmetic on a word.
  bool allows(const Settings& values) const;
  const std::string& text() const { return text_; }

 private:
  std::string text_;
  std::vector<std::string> tokens_;
};

}  // namespace teamtune
