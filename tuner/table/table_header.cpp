#include "table/table_header.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cctype>
#include <teamtune/errors.hpp>

#include "journal/environment.hpp"
#include "table/answering.hpp"

namespace teamtune {
namespace {

constexpr const char* header_template =
#include "exported_header.inc"
#include "support/escape.hpp"
    ;

void fill_in(std::string& text, std::string_view mark, const std::string& value) {
  for (auto at = text.find(mark); at != std::string::npos; at = text.find(mark, at + value.size()))
    text.replace(at, mark.size(), value);
}

}  // namespace

std::string table_header(const std::vector<TableRow>& rows, const std::string& name) {
  const auto in_names = [](unsigned char letter) {
    return letter == '_' || (letter < 128 && std::isalnum(letter) != 0);
  };
  if (name.empty() || std::isdigit(static_cast<unsigned char>(name.front())) != 0 ||
      !std::ranges::all_of(name, in_names)) {
    throw InputError(fmt::format("--namespace: '{}' is not a C++ name", name));
  }
  std::size_t most_terms = 1;
  std::string entries;
  const Settings environment = environment_facts(true);
  for (const TableRow& row : rows) {
    // Its user makes a policy of the numbers.
    const Settings& config = row.fallback.empty() ? row.best : row.fallback;
    most_terms = std::max({most_terms, row.problem.size(), config.size()});
    const auto origin = origin_of(row, environment);
    entries += fmt::format("      {{{}, {}, {},\n       {{{}, {}}},\n       {{{}, {}}},\n       {{{}, {}, {}}}}},\n",
                           cpp_string(row.workload), cpp_string(row.machine.text_or("backend", "")),
                           cpp_string(row.machine.text_or("gpu", row.machine.text_or("cpu", ""))),
                           cpp_terms(row.problem), row.problem.size(), cpp_terms(config), config.size(), origin.threads,
                           origin.demerit, origin.is_exact_only);
  }
  // The entries go in last, since their words may look like a mark.
  std::string header = std::string("// Made by teamtune export --header.\n") + header_template;
  fill_in(header, "teamtune_entry_rule", name);
  fill_in(header, "$MOST_TERMS", std::to_string(most_terms));
  fill_in(header, "$ENTRIES", entries);
  return header;
}

}  // namespace teamtune
