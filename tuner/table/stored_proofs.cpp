#include "table/stored_proofs.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <set>

#include "journal/environment.hpp"
#include "journal/machine.hpp"
#include "journal/roles.hpp"
#include "table/entry_keys.hpp"
#include "table/measured.hpp"

namespace teamtune {

Json stored_proof(const ProgramProof& proof, const std::vector<Machine>& machines) {
  const auto machine = std::ranges::find(machines, proof.machine, &Machine::id);
  Json json{{"command", proof.command},
            {"machine", machine != machines.end() ? encode(*machine) : Json(proof.machine)},
            {"default_seconds", rounded_measurement(proof.default_time())},
            {"seconds", rounded_measurement(proof.time())}};
  set_speedup(json, proof.speedup().interval());
  json["runs"] = proof.default_seconds.size();
  json["compared"] = proof.compared;
  return json;
}

ProgramGain gain_in(const Json& proof) {
  // One run is a plain one, with nothing to hold it against.
  return {.command = proof.at("command"),
          .compared = proof.value("compared", "nothing"),
          .default_seconds = proof.at("default_seconds"),
          .seconds = proof.at("seconds"),
          .speedup = proof.value("runs", 0) == 1 ? std::nullopt : speedup_in(proof)};
}

Settings program_machine(Settings machine) {
  machine.erase(world_fact);
  machine.erase(mpi_environment_fact);
  return machine;
}

std::string proof_key(const Json& proof) {
  return conditions_key(program_machine(machine_facts_of(proof))) + '\n' + proof.value("command", "");
}

ProvedAnswers::ProvedAnswers(const std::vector<StoredEntry>& entries) {
  for (const StoredEntry* entry : in_table_order(entries)) {
    for (const std::string& key : {device_key(entry->row.machine), std::string()}) entries_[key].push_back(&entry->row);
  }
}

const std::vector<std::string>& ProvedAnswers::of(const Json& proof) {
  const Settings machine = machine_facts_of(proof);
  const std::string device = machine.empty() ? "" : device_key(machine);
  const auto [answers, is_new] = answers_.try_emplace(device);
  if (!is_new) return answers->second;
  // Without any winner, a workload runs as it does without entries.
  std::set<std::string> changed;
  for (const TableRow* row : entries_[device]) {
    if (row->best != row->default_config) changed.insert(row->workload);
  }
  for (const TableRow* row : entries_[device]) {
    if (changed.contains(row->workload))
      answers->second.push_back(
          fmt::format("{}\n{}\n{}", entry_key(*row), decision_key(*row), row->facts.find(wrong_at_fact) != nullptr));
  }
  return answers->second;
}

std::vector<std::string> what_is_proved(const Json& proof, const std::vector<StoredEntry>& entries) {
  return ProvedAnswers(entries).of(proof);
}

void add_proof(StoredTable& table, Json proof) {
  const auto essence = [](const Settings& machine) {
    return conditions_key(machine) + machine.text_or(site_fact, "") + machine.text_or("build", "");
  };
  const auto alike = std::ranges::find(table.entries, essence(machine_facts_of(proof)),
                                       [&](const StoredEntry& entry) { return essence(entry.row.machine); });
  if (alike != table.entries.end()) proof["machine"] = alike->fields.at("machine");
  table.programs.push_back(std::move(proof));
}

}  // namespace teamtune
