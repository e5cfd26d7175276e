#include "compare/name_filter.hpp"

#include <fmt/format.h>
#include <regex.h>

#include <array>
#include <memory>
#include <teamtune/errors.hpp>

namespace teamtune {

// POSIX's matcher, because std::regex recurses once for each letter of a name.
NameFilter name_filter(const std::string& pattern) {
  if (pattern.empty()) return [](const std::string&) { return true; };
  const bool negated = pattern.starts_with('-');
  regex_t compiled{};
  if (const int error = ::regcomp(&compiled, pattern.c_str() + (negated ? 1 : 0), REG_EXTENDED | REG_NOSUB)) {
    std::array<char, 200> cause{};
    ::regerror(error, &compiled, cause.data(), cause.size());
    throw InputError(fmt::format("the filter '{}' is not a regular expression: {}", pattern, cause.data()));
  }
  const std::shared_ptr<regex_t> owned(new regex_t(compiled), [](regex_t* regex) {
    ::regfree(regex);
    delete regex;
  });
  return [=](const std::string& name) { return (::regexec(owned.get(), name.c_str(), 0, nullptr, 0) == 0) != negated; };
}

std::string exact_pattern(const std::vector<std::string>& names) {
  // Also keeps Google Benchmark's std::regex far from its limits.
  constexpr std::size_t max_length = 16'000;
  std::string pattern = "^(";
  for (const std::string& name : names) {
    if (pattern.size() + name.size() > max_length) return {};
    if (&name != names.data()) pattern += '|';
    for (const char letter : name) {
      if (std::string_view(R"(.[\()*+?{|^$)").find(letter) != std::string_view::npos) pattern += '\\';
      pattern += letter;
    }
  }
  return pattern + ")$";
}

}  // namespace teamtune
