#include "output/next_command.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cerrno>
#include <cstdlib>

#include "platform/process/command_line.hpp"
#include "runtime/measure/job.hpp"
#include "support/escape.hpp"
#include "table/findings.hpp"

namespace teamtune {
namespace {

std::string suggestion(const char* purpose, CommandLine arguments, bool keeps_binding = false) {
  // As the user called it, since a program with their own workloads has a name of its own.
  arguments.insert(arguments.begin(), program_invocation_name);
  // A script may have bound the threads for this run alone.
  std::string binding;
  for (const char* name : {"OMP_PROC_BIND", "OMP_PLACES"}) {
    const char* value = keeps_binding ? std::getenv(name) : nullptr;
    if (value != nullptr) binding += fmt::format("{}={} ", name, shell_text({value}));
  }
  return fmt::format("Next, {}:\n  {}\n", purpose, printable(binding + shell_text(arguments)));
}

// The same request without --quick. Where that was for everything, only for the workload that gained most.
CommandLine in_full(const Request& request, const Entry& leader) {
  CommandLine arguments{request.command};
  std::ranges::copy(request.workloads, std::back_inserter(arguments));
  if (request.workloads.empty() && request.axes.empty() && request.profile.empty())
    arguments.push_back(leader.id.workload);
  for (const std::string& axis : request.axes) arguments.insert(arguments.end(), {"--axis", axis});
  if (request.ranks > 0) arguments.insert(arguments.end(), {"--ranks", std::to_string(request.ranks)});
  if (!request.launcher.empty())
    arguments.insert(arguments.end(), {"--launcher", fmt::to_string(fmt::join(request.launcher, " "))});
  if (!request.profile.empty()) arguments.insert(arguments.end(), {"--profile", request.profile});
  if (request.cold_cache) arguments.insert(arguments.end(), {"--cache", "cold"});
  std::ranges::copy(request.kokkos_flags, std::back_inserter(arguments));
  return arguments;
}

}  // namespace

std::string next_for_workloads(const Request& request, const std::filesystem::path& folder, const Journal& journal,
                               const std::vector<const ProblemRecord*>& records) {
  std::optional<Entry> leader;
  for (const ProblemRecord* record : records) {
    auto entry = make_entry(journal, *record);
    if (entry && (!leader || gain_of(entry) > gain_of(leader))) leader = std::move(entry);
  }
  if (!leader || request.shard.count > 1) return {};
  if (request.quick)
    return suggestion("leave out --quick, for full sizes and for winners that are confirmed in fresh processes",
                      in_full(request, *leader), true);
  if (leader->finding != Finding::gain) return {};
  CommandLine lookup{"lookup", folder / "table.json", leader->id.workload};
  for (const auto& [axis, value] : leader->id.problem) {
    if (axis != input_digest) lookup.push_back(axis + '=' + value.text());
  }
  return suggestion("see what an application would get from the table", lookup);
}

std::string next_for_application(const Request& request, const Journal& journal) {
  const auto gains = [&](const ProblemRecord& record) { return gain_of(make_entry(journal, record)) > 1; };
  if (std::ranges::none_of(journal.problems(), gains)) return {};
  CommandLine arguments{"run", request.out, "--"};
  std::ranges::copy(request.application, std::back_inserter(arguments));
  return suggestion("run the program with this table", arguments);
}

}  // namespace teamtune
