#include "table/table_header.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cctype>
#include <map>
#include <teamtune/errors.hpp>

#include "journal/environment.hpp"
#include "support/escape.hpp"
#include "table/answering.hpp"
#include "table/entry_tree.hpp"

namespace teamtune {
namespace {

constexpr const char* header_template =
#include "exported_header.inc"
    ;

void fill_in(std::string& text, std::string_view mark, const std::string& value) {
  for (auto at = text.find(mark); at != std::string::npos; at = text.find(mark, at + value.size()))
    text.replace(at, mark.size(), value);
}

std::array<std::string, 3> workload_and_device(const TableRow& row) {
  return {row.workload, row.machine.text_or("backend", ""), row.machine.text_or("gpu", row.machine.text_or("cpu", ""))};
}

// The items of the header's `nodes` and `trees`.
std::pair<std::string, std::string> index_of(const std::vector<TableRow>& rows) {
  std::map<std::array<std::string, 3>, std::vector<teamtune_entry_rule::Node>> groups;
  for (int place = 0; const TableRow& row : rows)
    groups[workload_and_device(row)].push_back({.entry = place++, .axis = -1});
  std::vector<teamtune_entry_rule::Node> nodes;
  std::string trees;
  for (auto& [key, tree] : groups) {
    arrange_as_tree(tree, [&](int entry) -> const Settings& { return rows[entry].problem; });
    trees += fmt::format("\n      {{{}, {}, {}}},", tree.front().entry, nodes.size(), nodes.size() + tree.size());
    nodes.insert(nodes.end(), tree.begin(), tree.end());
  }
  return {nodes_as_cpp(nodes), trees};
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
    const auto [workload, backend, device] = workload_and_device(row);
    entries += fmt::format("      {{{}, {}, {},\n       {{{}, {}}},\n       {{{}, {}}},\n       {{{}, {}, {}}}}},\n",
                           cpp_string(workload), cpp_string(backend), cpp_string(device), cpp_terms(row.problem),
                           row.problem.size(), cpp_terms(config), config.size(), origin.threads, origin.demerit,
                           origin.is_exact_only);
  }
  // The entries go in last, since their words may look like a mark.
  std::string header = std::string("// Made by teamtune export --header.\n") + header_template;
  fill_in(header, "teamtune_entry_rule", name);
  fill_in(header, "$MOST_TERMS", std::to_string(most_terms));
  const auto [nodes, trees] = index_of(rows);
  fill_in(header, "$NODES", nodes);
  fill_in(header, "$TREES", trees);
  fill_in(header, "$ENTRIES", entries);
  return header;
}

}  // namespace teamtune
