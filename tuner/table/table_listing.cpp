#include "table/table_listing.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <map>

#include "journal/machine.hpp"
#include "journal/roles.hpp"
#include "support/escape.hpp"
#include "support/wording.hpp"
#include "table/entry_keys.hpp"
#include "table/entry_words.hpp"
#include "table/facts.hpp"
#include "table/faults.hpp"
#include "table/measured.hpp"
#include "table/stored_proofs.hpp"

namespace teamtune {
namespace {

struct MachineSection {
  std::vector<std::string> proofs;
  std::vector<std::string> lines;
  bool has_sites = false;
};

std::vector<std::string> marks_of(const StoredEntry& entry) {
  const auto& [fields, row] = entry;
  std::vector<std::string> marks;
  if (const Value* source = row.facts.find(source_fact)) marks.push_back(source->text());
  if (row.facts.find(only_build_fact) != nullptr) marks.emplace_back("for one build only");
  if (const Value* problem = row.facts.find(wrong_at_fact)) marks.push_back("wrong at " + problem->text());
  if (std::string setup = setup_text(row.facts); !setup.empty()) marks.push_back(std::move(setup));
  if (const std::string sampling = row.machine.text_or("sampling", "full"); sampling != "full")
    marks.push_back(sampling);
  if (fields.value("verified", Json()) == false) marks.emplace_back("output not checked");
  if (fields.contains("left_out")) {
    const Json& winner = fields.at("left_out");
    marks.push_back(fmt::format("{} is left out: {}",
                                changes_from(row.default_config, decode_settings(winner.at("config"))).text(),
                                winner.at("reason").get<std::string>()));
  }
  return marks;
}

std::string listed_line(const std::string& verdict, const std::string& speedup, const std::string& subject,
                        const std::string& config, const std::vector<std::string>& marks) {
  return fmt::format("{:<9} {:>7}  {}: {}{}", verdict, speedup, subject, config,
                     marks.empty() ? "" : fmt::format("  [{}]", fmt::join(marks, "; ")));
}

std::string listed_entry(const StoredEntry& entry) {
  const auto speedup = speedup_in(entry.fields);
  return listed_line(entry.fields.value("verdict", "-"), speedup ? fmt::format("{:.2f}x", speedup->value) : "-",
                     problem_text(entry.row), winner_text(entry.row), marks_of(entry));
}

std::string listed_fault(const ConfigFault& fault) {
  return listed_line("fault", "-", fault.item().at("workload").get<std::string>() + ' ' + fault.problem(),
                     decode_settings(fault.item().at("config")).text(), {fault.reason()});
}

}  // namespace

std::string table_listing(const StoredTable& table) {
  std::map<std::string, MachineSection> sections;
  for (const StoredEntry* entry : in_table_order(table.entries)) {
    const Settings& machine = entry->row.machine;
    sections[conditions_text(machine)].lines.push_back(listed_entry(*entry));
    if (is_for_sites(machine)) sections[conditions_text(program_machine(machine))].has_sites = true;
  }
  for (const Json& fault : table.faults) {
    in_file("faults", [&] {
      sections[conditions_text(machine_facts_of(fault))].lines.push_back(listed_fault(ConfigFault(fault)));
    });
  }
  for (const Json& proof : table.programs) {
    in_file("programs", [&] {
      sections[conditions_text(program_machine(machine_facts_of(proof)))].proofs.push_back(
          "proved: " + program_sentence(gain_in(proof)));
    });
  }
  std::string text;
  for (auto& [machine, section] : sections) {
    if (section.proofs.empty() && section.has_sites)
      section.proofs.emplace_back("no whole-program proof; `teamtune check TABLE -- COMMAND` makes one");
    text += printable(machine) + '\n';
    for (const auto* lines : {&section.proofs, &section.lines}) {
      for (const std::string& line : *lines) text += "  " + printable(line) + '\n';
    }
    text += '\n';
  }
  return text + table_totals(table) + '\n';
}

std::string table_totals(const StoredTable& table) {
  const auto winners = std::ranges::count_if(
      table.entries, [](const StoredEntry& entry) { return entry.row.best != entry.row.default_config; });
  return fmt::format(
      "{} {}, {} with a winner other than the default; {}", table.entries.size(),
      table.entries.size() == 1 ? "entry" : "entries", winners,
      table.programs.empty() ? "no whole-program proof" : counted(table.programs.size(), "whole-program proof"));
}

std::string entries_as_json(const StoredTable& table) {
  std::string text;
  for (const StoredEntry& entry : table.entries)
    text += (text.empty() ? "\n " : ",\n ") + dump_on_one_line(entry.fields);
  return '[' + text + "\n]\n";
}

}  // namespace teamtune
