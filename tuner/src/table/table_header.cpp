#include <fmt/format.h>

#include <algorithm>
#include <cctype>
#include <teamtune/errors.hpp>
#include <teamtune/escape.hpp>
#include <teamtune/table_header.hpp>

namespace teamtune {
namespace {

constexpr std::string_view header_types = R"(
// A number, or a word when `word` is not null. A list of them ends with a null name.
struct Term {
  const char* name;
  double number;
  const char* word;

  constexpr Term() : name(nullptr), number(0), word(nullptr) {}
  constexpr Term(const char* axis, const char* value) : name(axis), number(0), word(value) {}
  template <class Number, class = typename std::enable_if<std::is_arithmetic<Number>::value>::type>
  constexpr Term(const char* axis, Number value) : name(axis), number(static_cast<double>(value)), word(nullptr) {}
};

inline const Term* find(const Term* terms, const char* name) {
  while (terms->name && std::strcmp(terms->name, name) != 0) ++terms;
  return terms->name ? terms : nullptr;
}

struct Entry {
  const char* workload;
  const char* backend;
  const char* device;
  Term problem[max_terms];
  Term best[max_terms];

  // `fallback` stands for "auto", too.
  double number(const char* axis, double fallback) const {
    const Term* term = find(best, axis);
    return term && !term->word ? term->number : fallback;
  }
  const char* word(const char* axis, const char* fallback) const {
    const Term* term = find(best, axis);
    return term && term->word ? term->word : fallback;
  }
};
)";

constexpr std::string_view header_lookup = R"(
// The entry with these values, else the nearest on a log scale among those with the same words, else null.
// Name the back end or the device to leave out entries tuned on others.
inline const Entry* lookup(const char* workload, std::initializer_list<Term> problem, const char* backend = nullptr,
                           const char* device = nullptr) {
  const Entry* best = nullptr;
  double least = 0;
  for (const Entry* entry = entries(); entry->workload; ++entry) {
    bool usable = std::strcmp(entry->workload, workload) == 0 && (!backend || std::strcmp(entry->backend, backend) == 0) &&
                  (!device || std::strcmp(entry->device, device) == 0);
    double distance = 0;
    for (const Term& asked : problem) {
      const Term* tuned = find(entry->problem, asked.name);
      usable = usable && tuned && !tuned->word == !asked.word && (!asked.word || std::strcmp(asked.word, tuned->word) == 0);
      if (!usable || asked.word) continue;
      const double steps = std::log2((asked.number > 0 ? asked.number : 0.5) / (tuned->number > 0 ? tuned->number : 0.5));
      distance += steps * steps;
    }
    // Of equally near entries, the one that assumes least.
    for (const Term* term = entry->problem; term->name; ++term) distance += 1e-12;
    if (usable && (!best || distance <= least)) {
      best = entry;
      least = distance;
    }
  }
  return best;
}
)";

}  // namespace

std::string table_header(const std::vector<TableRow>& rows, const std::string& name) {
  const auto in_names = [](unsigned char letter) {
    return letter == '_' || (letter < 128 && std::isalnum(letter) != 0);
  };
  if (name.empty() || std::isdigit(static_cast<unsigned char>(name.front())) != 0 ||
      !std::ranges::all_of(name, in_names)) {
    throw InputError(fmt::format("--namespace: '{}' is not a C++ name", name));
  }
  std::size_t terms = 0;
  std::string entries;
  for (const TableRow& row : rows) {
    terms = std::max({terms, row.problem.size(), row.best.size()});
    entries += fmt::format("      {{{}, {}, {},\n       {},\n       {}}},\n", cpp_string(row.workload),
                           cpp_string(row.machine.text_or("backend", "")),
                           cpp_string(row.machine.text_or("gpu", row.machine.text_or("cpu", ""))),
                           cpp_terms(row.problem), cpp_terms(row.best));
  }
  return fmt::format(
      "// Made by teamtune export --header.\n#pragma once\n\n#include <cmath>\n#include <cstring>\n#include "
      "<initializer_list>\n#include <type_traits>\n\n"
      "namespace {0} {{\n\nconstexpr int max_terms = {1};\n{2}\n// Ends with a null workload.\ninline const Entry* "
      "entries() {{\n"
      "  static constexpr Entry all[] = {{\n{3}      {{nullptr, nullptr, nullptr, {{}}, {{}}}}}};\n  return "
      "all;\n}}\n{4}\n}}  // namespace {0}\n",
      name, terms + 1, header_types, entries, header_lookup);
}

}  // namespace teamtune
