#include "export/standalone.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cctype>
#include <set>
#include <teamtune/errors.hpp>

#include "export/winner.hpp"
#include "journal/machine.hpp"
#include "journal/roles.hpp"
#include "output/folder.hpp"
#include "support/escape.hpp"
#include "support/files.hpp"
#include "support/text.hpp"
#include "table/entry_tree.hpp"
#include "table/entry_words.hpp"
#include "table/facts.hpp"

namespace teamtune {
namespace {

// Each file's first line, after the mark of a comment. It tells them from a user's own.
constexpr std::string_view made_by =
    "Made by teamtune export --standalone, and under the Apache License 2.0. Do not edit.";
constexpr std::string_view parts_folder = "include/teamtune_standalone";

struct Exported {
  const TableRow* entry;
  WinnerText text;
  std::tuple<std::string, std::string, std::string> site{};
};

std::string why_no_kernel(const TableRow& entry) {
  if (!is_for_sites(entry.machine))
    return "it is not for a site; use it with teamtune run, or from an application that links teamtune::apply";
  if (has_world(entry.machine))
    return "an exchange's variant is checked again where it is used, so link teamtune::apply and run with the table";
  const std::string backend = entry.machine.text_or("backend", "");
  if (backend.empty() || !std::ranges::all_of(backend, [](unsigned char letter) { return std::isalnum(letter) != 0; }))
    return "it names no back end of Kokkos";
  return {};
}

// A winner's shape is compiled for every kernel that is like its own. These are not worth that.
std::set<const TableRow*> slight_winners(const StoredTable& table) {
  constexpr double many_kernels = 24;
  constexpr double least_saving = 0.005;
  struct Alike {
    std::vector<const TableRow*> winners;
    /// As a part of the kernels' time. All of it, unless that is known and many kernels are like them.
    double saving = 0;
  };
  std::map<std::pair<std::string, double>, Alike> groups;
  for (const auto& [fields, entry] : table.entries) {
    if (entry.best == entry.default_config) continue;
    Alike& alike = groups[{device_text(entry.machine), entry.facts.number_or(kernel_bytes_fact, 0)}];
    alike.winners.push_back(&entry);
    const Json speedup = fields.value("speedup", Json());
    const bool is_known = speedup.is_number() && speedup > 1 && entry.facts.find(share_fact) != nullptr;
    alike.saving += is_known && entry.facts.number_or(like_kernels_fact, 0) > many_kernels
                        ? entry.facts.number_or(share_fact, 1) * (1 - (1 / speedup.get<double>()))
                        : 1;
  }
  std::set<const TableRow*> slight;
  for (const auto& [likeness, alike] : groups) {
    if (alike.saving < least_saving) slight.insert(alike.winners.begin(), alike.winners.end());
  }
  return slight;
}

std::vector<Exported> exported_entries(const StoredTable& table, Standalone& standalone) {
  const auto site_of = [](const TableRow& entry) {
    return std::tuple(device_text(entry.machine), entry.workload, entry.facts.text_or(kernel_fact, ""));
  };
  const std::set<const TableRow*> slight = slight_winners(table);
  std::vector<Exported> exported;
  std::set<decltype(site_of(TableRow()))> with_winners;
  for (const auto& [fields, entry] : table.entries) {
    const bool is_winner = entry.best != entry.default_config;
    std::string reason = why_no_kernel(entry);
    if (slight.contains(&entry))
      reason =
          "with its like it saves under 0.5% of the kernels' time, and dozens of kernels would be compiled for its "
          "shape";
    try {
      if (reason.empty())
        exported.push_back({&entry, winner_text(entry, "options_" + digest(entry.best.key())), site_of(entry)});
    } catch (const std::runtime_error& obstacle) {
      reason = obstacle.what();
    }
    if (is_winner && reason.empty()) {
      with_winners.insert(site_of(entry));
      ++standalone.winners[device_text(entry.machine)];
    } else if (is_winner) {
      const Value* source = entry.facts.find(source_fact);
      standalone.left_out[reason].push_back(problem_text(entry) + (source != nullptr ? " at " + source->text() : ""));
    }
  }
  // An entry that keeps the default matters only in that it keeps a neighbour's winner from its own size.
  std::erase_if(exported, [&](const Exported& each) { return !with_winners.contains(each.site); });
  // Of a site's entries that are equally near, the later one answers, and so those keep their order.
  std::ranges::stable_sort(exported, {}, [](const Exported& each) { return std::tie(each.text.label, each.site); });
  return exported;
}

// For a long run of winners that may be in one tree, under the first: the nodes as C++, and their number.
std::map<const WinnerText*, std::pair<std::string, std::size_t>> trees_of(const std::vector<Exported>& exported) {
  // A tree changes with each of its winners, and so makes a change harder to review.
  constexpr std::ptrdiff_t most_without_tree = 32;
  std::map<const WinnerText*, std::pair<std::string, std::size_t>> trees;
  for (auto first = exported.begin(), last = first; first != exported.end(); first = last) {
    last = std::find_if(first, exported.end(),
                        [&](const Exported& each) { return each.text.tree_key != first->text.tree_key; });
    if (last - first <= most_without_tree) continue;
    std::vector<teamtune_entry_rule::Node> nodes;
    nodes.reserve(last - first);
    for (int entry = 0; entry < last - first; ++entry) nodes.push_back({.entry = entry, .axis = -1});
    arrange_as_tree(nodes, [&](int entry) -> const Settings& { return first[entry].text.sizes; });
    trees[&first->text] = {nodes_as_cpp(nodes), nodes.size()};
  }
  return trees;
}

// It has no times, and so stays as it is for as long as the winners do.
std::string winners_header(const std::vector<Exported>& exported) {
  std::set<std::string> options;
  std::vector<std::pair<std::string, std::string>> by_back_end;
  const auto trees = trees_of(exported);
  for (const auto& [entry, text, site] : exported) {
    options.insert(text.options);
    std::string item = text.item;
    if (const auto tree = trees.find(&text); tree != trees.end()) {
      const auto& [nodes, size] = tree->second;
      options.insert(
          fmt::format("inline constexpr teamtune_entry_rule::Node tree_{}[] = {{{}}};\n", digest(nodes), nodes));
      item += fmt::format("{}, tree_{}, {}", text.options.empty() ? ", {}" : "", digest(nodes), size);
    }
    std::string backend = entry->machine.text_or("backend", "");
    std::ranges::transform(backend, backend.begin(), [](unsigned char letter) { return std::toupper(letter); });
    if (by_back_end.empty() || by_back_end.back().first != backend) by_back_end.emplace_back(backend, "");
    by_back_end.back().second += fmt::format(
        "    // {}{}\n    {}\n{}}},\n", cpp_string(entry->workload), cpp_comment(entry->problem).substr(4),
        entry->best == entry->default_config ? "// as it is written" : cpp_comment(entry->best).substr(2), item);
  }
  std::string items;
  for (const auto& [backend, text] : by_back_end)
    items += fmt::format("#ifdef KOKKOS_ENABLE_{}\n{}#endif\n", backend, text);
  return fmt::format(
      "#pragma once\n#pragma GCC system_header\n\n"
      "// The table's winners, as sites.hpp defines them. The other files here change only with the version of "
      "teamtune.\n\n"
      "namespace teamtune::detail {{\n// A library of the same program may have an export of its own.\n"
      "inline namespace export_{} {{\n\n{}inline constexpr Winner winners[] = {{\n{}    {{}}}};\n\n}}\n}}\n",
      digest(items), fmt::join(options, ""), items);
}

bool is_exported(const std::filesystem::path& file) {
  std::string first;
  std::getline(std::ifstream(file) >> std::ws, first);
  return first.find(made_by.substr(0, made_by.find(','))) != std::string::npos;
}

}  // namespace

Standalone standalone_of(const StoredTable& table) {
  Standalone standalone{.files =
                            {
#include "exported_files.inc"
                            },
                        .winners = {},
                        .left_out = {}};
  standalone.files[std::string(parts_folder) + "/winners.hpp"] = winners_header(exported_entries(table, standalone));
  for (auto& [name, text] : standalone.files)
    text.insert(0, fmt::format("{} {}\n", name.ends_with(".cmake") ? "#" : "//", made_by));
  return standalone;
}

void write_standalone(const std::filesystem::path& folder, const Standalone& standalone) {
  namespace fs = std::filesystem;
  for (const auto& [name, text] : standalone.files) {
    if (fs::exists(folder / name) && !is_exported(folder / name))
      throw InputError((folder / name).string() +
                       " is not from an export, and would be overwritten; choose another --out");
  }
  for (const auto& [name, text] : standalone.files) {
    const fs::path file = folder / name;
    create_writable_folder(file.parent_path());
    // Each source file of the application would be compiled again.
    if (!fs::exists(file) || read_file(file) != text) replace_file(file, [&](std::ostream& out) { out << text; });
  }
  std::vector<fs::path> outdated;
  for (const fs::directory_entry& file : fs::recursive_directory_iterator(folder / parts_folder)) {
    if (file.is_regular_file() && !standalone.files.contains(file.path().lexically_relative(folder)) &&
        is_exported(file))
      outdated.push_back(file);
  }
  for (const fs::path& file : outdated) fs::remove(file);
}

}  // namespace teamtune
