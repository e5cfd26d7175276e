#include "benchmark_text.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cctype>
#include <string_view>

#include "support/escape.hpp"
#include "support/json.hpp"
#include "support/text.hpp"

namespace teamtune {
namespace {

constexpr std::string_view json_blanks = " \t\r\n";

// The first brace that opens with one of the format's two keys.
std::size_t find_document(std::string_view text) {
  for (std::size_t brace = text.find('{'); brace != std::string_view::npos; brace = text.find('{', brace + 1)) {
    const auto rest = text.substr(std::min(text.size(), text.find_first_not_of(json_blanks, brace + 1)));
    if (rest.starts_with("\"context\"") || rest.starts_with("\"benchmarks\"")) return brace;
  }
  return std::string_view::npos;
}

std::size_t document_start(std::string_view text) {
  if (const std::size_t start = find_document(text); start != std::string_view::npos) return start;
  if (text.find("\"benchmarks\"") != std::string_view::npos && text.find('{') != std::string_view::npos)
    return text.find('{');
  if (trim(text).empty()) throw InputError("it is empty, as when no benchmark matched the filter");
  if (text.substr(0, 200).find("\"teamtune-") != std::string_view::npos)
    throw InputError("this is a teamtune table or journal; give its folder or the results.json beside it");
  throw InputError(
      "this is not Google Benchmark JSON, which has a \"benchmarks\" list; --benchmark_out=FILE writes it");
}

bool has_comma_in_number(std::string_view line) {
  const std::string_view value = line.substr(line.rfind('"') + 1);
  for (std::size_t at = 1; at + 1 < value.size(); ++at) {
    if (value[at] == ',' && std::isdigit(value[at - 1]) != 0 && std::isdigit(value[at + 1]) != 0) return true;
  }
  return false;
}

// What Google Benchmark is known to write that is not JSON, and what to do about it. Empty for anything else.
std::string_view known_cause(std::string_view line, std::string_view parser_said) {
  if (!line.starts_with('"')) return {};
  if (parser_said.find("UTF-8") != std::string_view::npos)
    return "its text is not UTF-8, and Google Benchmark copies it as it is; write names and labels in UTF-8";
  if (parser_said.find("control character") != std::string_view::npos && (line.ends_with('"') || line.ends_with("\",")))
    return "its text has a control character, such as a colour code, which Google Benchmark does not escape; leave "
           "that out of names and labels";
  if (has_comma_in_number(line))
    return "a number has a comma in it, because the program's locale groups digits or has a decimal comma; leave "
           "out its call of std::locale::global, or if that takes the user's locale, run it with LC_ALL=C";
  return {};
}

}  // namespace

bool restore_lost_start(std::string& text) {
  if (!text.starts_with('\0')) return false;
  const std::size_t row = text.find_first_not_of(std::string_view("\0, \r\n", 5));
  if (row == std::string::npos || text[row] != '{')
    throw InputError("it starts with zero bytes, as when another MPI rank empties the file while rank 0 writes it");
  text.replace(0, row, "{\"benchmarks\": [" + std::string(std::count(text.data(), text.data() + row, '\n'), '\n'));
  return true;
}

std::string strict_benchmark_json(std::string text) {
  require_not_utf16(text);
  const std::size_t start = document_start(text);
  std::string strict(std::count(text.data(), text.data() + start, '\n'), '\n');
  const std::size_t end = copy_as_strict_json(text, start, strict);
  if (end == std::string::npos) throw InputError("the JSON is cut short, as when the program crashed");
  if (find_document(std::string_view(text).substr(end)) != std::string_view::npos)
    throw InputError("it holds the JSON of more than one launch; give each launch a file of its own");
  return strict;
}

std::string syntax_fault(std::string_view json, std::size_t byte, const std::string& parser_said) {
  const std::string_view before = json.substr(0, std::max<std::size_t>(byte, 1) - 1);
  const std::size_t start = before.rfind('\n') + 1;
  const std::string_view line = trim(json.substr(start, json.find('\n', start) - start));
  const std::string_view cause = known_cause(line, parser_said);
  // A file that has been written again may be all one line.
  const bool is_short = line.size() <= 120;
  return fmt::format(
      "line {}{} is not valid JSON: {}", std::ranges::count(before, '\n') + 1,
      is_short ? " (" + printable(line) + ')' : fmt::format(", column {},", before.size() - start + 1),
      !cause.empty()
          ? std::string(cause)
          : parser_said.substr(parser_said.find(": ") + 2) +
                "; that happens when the program's own output, or another MPI rank's, goes to the same file");
}

}  // namespace teamtune
