#include "run/command/rule.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cctype>
#include <cmath>
#include <teamtune/errors.hpp>

#include "support/escape.hpp"
#include "support/text.hpp"

namespace teamtune {
namespace {

[[noreturn]] void refuse_rule(const std::string& rule, const std::string& why) {
  throw InputError(printable(fmt::format("--where '{}': {}", rule, why)));
}

bool is_in_word(unsigned char letter) { return std::isalnum(letter) != 0 || letter == '_' || letter == '.'; }

// One pass over a rule's tokens. No part is left out for being needless, so that any config shows every fault.
class Evaluation {
 public:
  Evaluation(const std::string& rule, const std::vector<std::string>& tokens, const Settings& values)
      : rule_(rule), tokens_(tokens), values_(values) {}

  bool whole() {
    const bool holds = any_comparisons();
    if (next_ < tokens_.size()) expected("and, or, or the end");
    return holds;
  }

 private:
  bool takes(std::string_view token) {
    const bool is_next = next_ < tokens_.size() && tokens_[next_] == token;
    next_ += is_next ? 1 : 0;
    return is_next;
  }

  [[noreturn]] void expected(const char* what) const {
    refuse_rule(rule_, fmt::format("expected {} {}", what,
                                   next_ < tokens_.size() ? "in place of " + tokens_[next_] : "at the end"));
  }

  double as_number(const Value& value) const {
    const auto number = value.is_number() ? value.number() : parse_number(value.text());
    if (!number) refuse_rule(rule_, fmt::format("'{}' is no number", value.text()));
    return *number;
  }

  bool are_equal(const Value& a, const Value& b) const {
    return parse_number(a.text()) && parse_number(b.text()) ? as_number(a) == as_number(b) : a == b;
  }

  bool any_comparisons() {
    bool holds = all_comparisons();
    while (takes("or") || takes("||")) holds = all_comparisons() || holds;
    return holds;
  }

  // Whether a bracket comes next that holds a comparison, and not only a sum.
  bool opens_rule() const {
    int depth = 0;
    for (std::size_t at = next_; at < tokens_.size(); ++at) {
      depth += tokens_[at] == "(" ? 1 : (tokens_[at] == ")" ? -1 : 0);
      if (depth <= 0) break;
      if (std::string_view("<>=!").find(tokens_[at].front()) != std::string_view::npos) return true;
    }
    return false;
  }

  bool all_comparisons() {
    bool holds = comparison();
    while (takes("and") || takes("&&")) holds = comparison() && holds;
    return holds;
  }

  bool comparison() {
    if (opens_rule() && takes("(")) {
      const bool holds = any_comparisons();
      if (!takes(")")) expected("and, or, or )");
      return holds;
    }
    const Value left = sum();
    if (takes("==")) return are_equal(left, sum());
    if (takes("!=")) return !are_equal(left, sum());
    if (takes("<")) return as_number(left) < as_number(sum());
    if (takes("<=")) return as_number(left) <= as_number(sum());
    if (takes(">")) return as_number(left) > as_number(sum());
    if (takes(">=")) return as_number(left) >= as_number(sum());
    expected("one of < <= == != >= >");
  }

  Value sum() {
    Value total = product();
    while (true) {
      if (takes("+")) {
        total = as_number(total) + as_number(product());
      } else if (takes("-")) {
        total = as_number(total) - as_number(product());
      } else {
        return total;
      }
    }
  }

  Value product() {
    Value total = term();
    while (true) {
      if (takes("*")) {
        total = as_number(total) * as_number(term());
      } else if (takes("/")) {
        total = as_number(total) / as_number(term());
      } else if (takes("%")) {
        total = std::fmod(as_number(total), as_number(term()));
      } else {
        return total;
      }
    }
  }

  Value term() {
    if (takes("-")) return -as_number(term());
    if (takes("(")) {
      Value inner = sum();
      if (!takes(")")) expected(")");
      return inner;
    }
    const std::string token = next_ < tokens_.size() ? tokens_[next_] : " ";
    const bool is_quoted = token[0] == '\'' || token[0] == '"';
    if (!is_quoted && !is_in_word(token[0])) expected("a number, an axis or a 'word'");
    ++next_;
    if (is_quoted) return token.substr(1, token.size() - 2);
    if (const Value* value = values_.find(token)) return *value;
    if (const auto number = parse_number(token)) return *number;
    std::vector<std::string> names;
    for (const auto& [name, value] : values_) names.push_back(name);
    refuse_rule(rule_, fmt::format("there is no axis {}; {}, or put a word in quotes", token, suggest(token, names)));
  }

  const std::string& rule_;
  const std::vector<std::string>& tokens_;
  const Settings& values_;
  std::size_t next_ = 0;
};

}  // namespace

Rule::Rule(std::string text) : text_(std::move(text)) {
  constexpr std::size_t longest_rule = 1000;
  if (text_.size() > longest_rule) throw InputError(fmt::format("--where takes at most {} characters", longest_rule));
  for (std::string_view rest = trim(text_); !rest.empty(); rest = trim(rest.substr(tokens_.back().size()))) {
    std::size_t length = std::ranges::find_if_not(rest, is_in_word) - rest.begin();
    if (rest[0] == '\'' || rest[0] == '"') {
      length = rest.find(rest[0], 1) + 1;
      if (length == 0) refuse_rule(text_, "a quote is not closed");
    } else if (length == 0) {
      length = rest.substr(1).starts_with('=') || rest.starts_with("&&") || rest.starts_with("||") ? 2 : 1;
    }
    tokens_.emplace_back(rest.substr(0, length));
  }
}

bool Rule::allows(const Settings& values) const { return Evaluation(text_, tokens_, values).whole(); }

}  // namespace teamtune
