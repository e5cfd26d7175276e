#include "hardware.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <map>
#include <set>

#include "journal/environment.hpp"
#include "journal/machine.hpp"
#include "support/escape.hpp"

namespace teamtune::plots {
namespace {

std::vector<std::string> set_up_of(const Machine& machine) {
  const auto fact = [&](const char* name) { return machine.facts.text_or(name, ""); };
  std::vector<std::string> details{fact("backend")};
  if (fact("gpu").empty()) details.push_back(fact("threads") + (fact("threads") == "1" ? " thread" : " threads"));
  if (fact("gpu").empty() && fact("binding") == "none" && fact("threads") != "1") details.emplace_back("unbound");
  if (has_world(machine.facts)) details.push_back(fact("mpi"));
  if (machine.facts.number_or("nodes", 1) > 1) details.push_back(fact("nodes") + " nodes");
  for (const char* variables : {environment_fact, mpi_environment_fact}) {
    if (!fact(variables).empty()) details.push_back(fact(variables));
  }
  if (fact("cache") == "cold") details.emplace_back("cold cache");
  if (is_quick(machine.facts)) details.emplace_back("quick");
  return details;
}

}  // namespace

std::string device_name(const Machine& machine) {
  return printable(machine.facts.text_or("gpu", machine.facts.text_or("cpu", "")));
}

std::string hardware_name(const Machine& machine) {
  return device_name(machine) + printable(fmt::format(" ({})", fmt::join(set_up_of(machine), ", ")));
}

std::string name_among(const std::vector<ReportedRun>& runs, const Journal& journal, const Machine& machine) {
  const std::string hardware = hardware_name(machine);
  std::string name = hardware;
  for (const char* fact : {"cpu", "binding", "mpi_buffers", "kokkos", "compiler", "build"}) {
    const std::string own = machine.facts.text_or(fact, "");
    const auto differs = [&](const Machine& other) {
      return hardware_name(other) == hardware && other.facts.text_or(fact, "") != own;
    };
    const auto has_other = [&](const ReportedRun& run) {
      return (run.journal == &journal || std::string_view(fact) == "cpu") &&
             std::ranges::any_of(run.journal->machines(), differs);
    };
    if (std::ranges::any_of(runs, has_other)) name += printable(fmt::format(", {} {}", fact, own));
  }
  return name;
}

bool has_several_machines(const std::vector<ReportedRun>& runs) {
  std::set<std::string> devices;
  std::map<bool, std::set<std::string>> names;
  for (const ReportedRun& run : runs) {
    for (const Machine& machine : run.journal->machines()) {
      devices.insert(device_name(machine));
      names[has_world(machine.facts)].insert(name_among(runs, *run.journal, machine));
    }
  }
  return devices.size() > 1 || names[false].size() > 1 || names[true].size() > 1;
}

std::string devices_in_words(const std::vector<const Machine*>& machines) {
  std::map<std::string, std::vector<std::string>> set_ups;
  for (const Machine* machine : machines) {
    const std::string words = printable(
        fmt::format("{}{}", has_world(machine->facts) ? "each MPI rank: " : "", fmt::join(set_up_of(*machine), ", ")));
    auto& known = set_ups[device_name(*machine)];
    if (std::ranges::count(known, words) == 0) known.push_back(words);
  }
  std::vector<std::string> devices;
  devices.reserve(set_ups.size());
  for (const auto& [device, words] : set_ups) devices.push_back(fmt::format("{} ({})", device, fmt::join(words, "; ")));
  return fmt::to_string(fmt::join(devices, " · "));
}

}  // namespace teamtune::plots
