#include "benchmark_text.hpp"

#include <algorithm>
#include <array>
#include <string_view>
#include <teamtune/detail/json.hpp>
#include <teamtune/text.hpp>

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

// The length of the word for a number that JSON lacks, or zero.
std::size_t non_finite_length(std::string_view text) {
  static constexpr std::array<std::string_view, 4> words{"NaN", "nan", "Infinity", "inf"};
  const std::size_t sign = text.starts_with('-') ? 1 : 0;
  const auto* word = std::ranges::find_if(words, [&](auto one) { return text.substr(sign).starts_with(one); });
  return word == words.end() ? 0 : sign + word->size();
}

}  // namespace

std::string strict_benchmark_json(std::string text) {
  require_not_utf16(text);
  const std::size_t start = document_start(text);
  std::string strict(std::count(text.data(), text.data() + start, '\n'), '\n');
  strict.reserve(text.size());
  std::size_t copied = start;
  const std::size_t end = scan_json(text, start, [&](std::size_t at) {
    const std::size_t length = at < copied ? 0 : non_finite_length(std::string_view(text).substr(at));
    if (length == 0) return;
    strict.append(text, copied, at - copied).append("null");
    copied = at + length;
  });
  if (end == std::string::npos) throw InputError("the JSON is cut short, as when the program crashed");
  if (find_document(std::string_view(text).substr(end)) != std::string_view::npos)
    throw InputError("it holds the JSON of more than one launch; give each launch a file of its own");
  return std::move(strict.append(text, copied, end - copied));
}

}  // namespace teamtune
