#include "table/table_header.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cctype>
#include <teamtune/errors.hpp>
#include <teamtune/escape.hpp>

#include "journal/environment.hpp"
#include "table/answering.hpp"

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
  double threads;
  // The higher, the less the run that made it is like the one that exported it.
  int demerit;
  // Its winner was wrong on another problem.
  bool is_exact_only;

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

// This follows table/answering.cpp step by step.
constexpr std::string_view header_lookup = R"(
// As many threads as OpenMP would start.
inline int default_threads() {
  const char* named = std::getenv("OMP_NUM_THREADS");
  return named ? std::atoi(named) : static_cast<int>(std::thread::hardware_concurrency());
}

// The entry with these values, else the nearest on a log scale among those with the same words, else null.
// Name the back end or the device to leave out entries tuned on others.
inline const Entry* lookup(const char* workload, std::initializer_list<Term> problem, const char* backend = nullptr,
                           const char* device = nullptr, int threads = 0) {
  static const int threads_by_default = default_threads();
  const Entry* best = nullptr;
  std::array<double, 4> least{};
  for (const Entry* entry = entries(); entry->workload; ++entry) {
    bool usable = std::strcmp(entry->workload, workload) == 0 && (!backend || std::strcmp(entry->backend, backend) == 0) &&
                  (!device || std::strcmp(entry->device, device) == 0);
    double squares = 0;
    for (const Term& asked : problem) {
      const Term* tuned = find(entry->problem, asked.name);
      usable = usable && tuned && !tuned->word == !asked.word && (!asked.word || std::strcmp(asked.word, tuned->word) == 0);
      if (!usable || asked.word) continue;
      squares += std::pow(std::log2(asked.number > 0 ? asked.number : 0.5) - std::log2(tuned->number > 0 ? tuned->number : 0.5), 2);
    }
    double axes = 0;
    for (const Term* term = entry->problem; term->name; ++term) ++axes;
    // Of equally near entries, the one that assumes least, then the one with the most similar threads. Of equals, the last.
    const std::array<double, 4> rank{{std::sqrt(squares), axes, std::fabs(entry->threads - (threads > 0 ? threads : threads_by_default)),
                                      static_cast<double>(entry->demerit)}};
    if (entry->is_exact_only && squares > 0) continue;
    if (usable && (!best || rank <= least)) {
      best = entry;
      least = rank;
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
  const Settings environment = environment_facts(true);
  for (const TableRow& row : rows) {
    terms = std::max({terms, row.problem.size(), row.best.size()});
    entries += fmt::format("      {{{}, {}, {},\n       {},\n       {}, {}, {}, {}}},\n", cpp_string(row.workload),
                           cpp_string(row.machine.text_or("backend", "")),
                           cpp_string(row.machine.text_or("gpu", row.machine.text_or("cpu", ""))),
                           cpp_terms(row.problem), cpp_terms(row.best), row.machine.number_or("threads", 0),
                           demerit(row, environment), is_exact_only(row));
  }
  return fmt::format(
      "// Made by teamtune export --header.\n#pragma once\n\n#include <array>\n#include <cmath>\n#include "
      "<cstdlib>\n#include <cstring>\n#include "
      "<initializer_list>\n#include <thread>\n#include <type_traits>\n\n"
      "namespace {0} {{\n\nconstexpr int max_terms = {1};\n{2}\n// Ends with a null workload.\ninline const Entry* "
      "entries() {{\n"
      "  static constexpr Entry all[] = {{\n{3}      {{nullptr, nullptr, nullptr, {{}}, {{}}, 0, 0, false}}}};\n  "
      "return "
      "all;\n}}\n{4}\n}}  // namespace {0}\n",
      name, terms + 1, header_types, entries, header_lookup);
}

}  // namespace teamtune
