#include "table/faults.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <set>
#include <sstream>

#include "journal/machine.hpp"
#include "journal/proof.hpp"
#include "journal/roles.hpp"
#include "table/entry_keys.hpp"
#include "table/facts.hpp"

namespace teamtune {
namespace {

std::string winner_key(const Settings& machine, const std::string& workload, const Settings& facts,
                       const Settings& config) {
  return fmt::format("{}\n{}\n{}\n{}", device_key(machine), has_world(machine) ? machine.text_or("mpi", "") : "",
                     config.key(), kernel_key(workload, facts));
}

// In one order, and without the kernel's name, which only some tables have in a site's problem.
std::string problem_words(const std::string& problem) {
  std::set<std::string> words;
  std::istringstream text(problem);
  for (std::string word; text >> word;) {
    if (!word.starts_with(kernel_fact + std::string("=k"))) words.insert(word);
  }
  return fmt::to_string(fmt::join(words, " "));
}

ConfigFault fault_told_by(const StoredEntry& entry, const Json& config, const std::string& problem,
                          const std::string& reason) {
  Settings kernel;
  for (const char* fact : {kernel_fact, kernel_family_fact}) {
    if (const Value* value = entry.row.facts.find(fact)) kernel.set(fact, *value);
  }
  return ConfigFault({{"workload", entry.row.workload},
                      {wrong_at_fact, problem},
                      {"machine", entry.fields.at("machine")},
                      {"config", config},
                      {"facts", encode(kernel)},
                      {"reason", reason}});
}

}  // namespace

ConfigFault::ConfigFault(Json item)
    : item_(std::move(item)),
      problem_(item_.at(wrong_at_fact).get<std::string>()),
      reason_(item_.at("reason").get<std::string>()),
      workload_(item_.at("workload").get<std::string>()),
      winner_(winner_key(machine_facts_of(item_), workload_, decode_settings(item_.at("facts")),
                         decode_settings(item_.at("config")))),
      words_(problem_words(problem_)) {}

bool ConfigFault::has_won(const TableRow& entry) const {
  return entry.workload == workload_ && entry.best != entry.default_config &&
         winner_key(entry.machine, entry.workload, entry.facts, entry.best) == winner_;
}

bool ConfigFault::is_on_problem_of(const TableRow& entry) const {
  return problem_words(entry.problem.text()) == words_;
}

std::map<std::string, ConfigFault> faults_known_to(const StoredTable& table) {
  std::map<std::string, ConfigFault> faults;
  const auto add = [&](const ConfigFault& fault) { faults.try_emplace(fault.key(), fault); };
  for (const Json& item : table.faults) in_file("faults", [&] { add(ConfigFault(item)); });
  for (const StoredEntry& entry : table.entries) {
    if (!entry.fields.contains("left_out")) continue;
    const Json& winner = entry.fields.at("left_out");
    const std::string reason = winner.at("reason");
    if (reason != unproved_reason && !reason.starts_with(slowdown_reason_start))
      add(fault_told_by(entry, winner.at("config"), entry.row.problem.text(), reason));
  }
  for (const StoredEntry& entry : table.entries) {
    if (const Value* problem = entry.row.facts.find(wrong_at_fact))
      add(fault_told_by(entry, entry.fields.at("best"), problem->text(), "its output was wrong"));
  }
  return faults;
}

}  // namespace teamtune
