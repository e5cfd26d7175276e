#include "run/plan/plan.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <set>
#include <teamtune/errors.hpp>

#include "compare/name_filter.hpp"
#include "journal/benchmark_json.hpp"
#include "launch/space.hpp"
#include "output/profile/collectives.hpp"
#include "run/plan/catalog.hpp"
#include "run/plan/problems.hpp"
#include "run/plan/table_entries.hpp"
#include "runtime/measure/axis_lists.hpp"
#include "runtime/measure/site_plan.hpp"
#include "support/text.hpp"

namespace teamtune {
namespace {

std::vector<std::string> axes_of(const std::vector<const Workload*>& chosen) {
  std::set<std::string> known;
  for (const Workload* workload : chosen) {
    for (const Axis& axis : workload->spec().problem_axes) known.insert(axis.name);
    for (const Axis& axis : workload->spec().config_axes) known.insert(axis.name);
  }
  return {known.begin(), known.end()};
}

void keep_shard(Job& job, Shard shard) {
  std::vector<Settings> kept;
  for (std::size_t position = job.position; Settings& problem : job.problems) {
    if (position++ % shard.count == static_cast<std::size_t>(shard.index)) kept.push_back(std::move(problem));
  }
  job.problems = std::move(kept);
}

// What the user has given goes before what the profile has.
std::vector<Settings> profiled_problems(const Job& job, const AxisLists& given,
                                        const std::vector<ProfiledCollective>& profiled) {
  const Workload& workload = *job.workload;
  std::vector<Settings> problems;
  for (const ProfiledCollective& collective : profiled) {
    if (collective.workload != workload.name()) continue;
    AxisLists lists = given;
    lists.emplace_back("ranks", std::to_string(collective.ranks));
    lists.emplace_back("bytes", fmt::to_string(fmt::join(collective.sizes, ",")));
    for (Settings& problem :
         expand_problems(workload, replacements(workload.spec().problem_axes, lists), job.open_axes, false)) {
      if (std::ranges::count(problems, problem) == 0) problems.push_back(std::move(problem));
    }
  }
  if (problems.empty()) throw InputError(fmt::format("the profile has no {} with any data", workload.name()));
  return problems;
}

// Where the problems come from, when not from the workload's own axes.
struct ProblemSources {
  std::vector<TableRow> table;
  std::vector<ProfiledCollective> profiled;
};

Job make_job(const Request& request, const Workload& workload, AxisLists lists, const ProblemSources& sources,
             std::size_t position) {
  const WorkloadSpec& spec = workload.spec();
  Job job{.workload = &workload, .replaced = replacements(spec.config_axes, lists), .position = position};
  job.open_axes = close_open_ranges(spec.problem_axes, lists);
  job.request = request_digest(request, job.replaced);
  if (!sources.profiled.empty()) {
    job.problems = profiled_problems(job, lists, sources.profiled);
  } else if (sources.table.empty()) {
    job.problems = expand_problems(workload, replacements(spec.problem_axes, lists), job.open_axes, request.quick);
  } else {
    take_problems(job, sources.table);
  }
  kind_of(spec).check_values(spec, job.replaced);
  keep_shard(job, request.shard);
  std::erase_if(job.problems, [&, wanted = name_filter(request.filter)](const Settings& problem) {
    return !wanted(problem_name(spec.name, problem));
  });
  return job;
}

Plan plan_jobs(const Request& request, bool only_for_world) {
  ProblemSources sources;
  if (!request.table.empty()) sources.table = entries_to_check(request);
  if (!request.profile.empty()) sources.profiled = read_profiled_collectives(request.profile);
  const std::vector<TableRow>& table = sources.table;
  std::vector<std::string> names = request.workloads;
  if (names.empty()) std::ranges::transform(sources.profiled, std::back_inserter(names), &ProfiledCollective::workload);
  for (const TableRow& row : table) {
    if (std::ranges::count(workloads(), row.workload, &Workload::name) == 0)
      throw InputError(fmt::format(
          "{} has entries for '{}', which this program lacks; name the workloads to check{}", request.table,
          row.workload, row.machine.find(site_fact) != nullptr ? ", or give the application's command after --" : ""));
    names.push_back(row.workload);
  }
  const auto chosen = select_workloads(names);
  const AxisLists lists = split_axes(request.axes);
  require_known_axes(lists, axes_of(chosen));
  AxisLists with_ranks = lists;
  if (request.ranks > 0) {
    std::erase_if(with_ranks, [](const auto& list) { return list.first == "ranks"; });
    with_ranks.emplace_back("ranks", std::to_string(request.ranks));
  }
  Plan plan{.request = request, .jobs = {}};
  for (std::size_t position = 0; position < chosen.size(); ++position) {
    const WorkloadSpec& spec = chosen[position]->spec();
    const bool is_mpi = spec.family == Family::mpi;
    if (only_for_world && !is_mpi) continue;
    if (request.workloads.empty() && request.ranks > 0 && request.ranks < spec.min_ranks) continue;
    try {
      plan.jobs.push_back(make_job(request, *chosen[position], is_mpi ? with_ranks : lists, sources, position));
    } catch (const InputError& error) {
      if (!table.empty()) throw InputError(fmt::format("{}, {}: {}", request.table, spec.name, error.what()));
      if (chosen.size() == 1) throw;
      throw InputError(spec.name + ": " + error.what());
    }
  }
  check_limits(plan, [](const Job& job) { return count_combinations(job.replaced); });
  std::erase_if(plan.jobs, [](const Job& job) { return job.problems.empty(); });
  return plan;
}

}  // namespace

std::vector<Task> Plan::tasks() const {
  std::vector<Task> tasks;
  for (const Job& job : jobs) {
    for (const Settings& problem : job.problems) tasks.push_back({.job = &job, .problem = &problem});
  }
  return tasks;
}

std::size_t Plan::problems() const {
  std::size_t count = 0;
  for (const Job& job : jobs) count += job.problems.size();
  return count;
}

Plan make_plan(const Request& request) { return plan_jobs(request, false); }

Plan plan_for_world(Request request, int ranks) {
  request.ranks = ranks;
  return plan_jobs(request, true);
}

Plan part_of(const Plan& plan, const std::function<bool(const Job&, const Settings&)>& wanted) {
  Plan part{.request = plan.request, .jobs = {}};
  for (Job job : plan.jobs) {
    std::erase_if(job.problems, [&](const Settings& problem) { return !wanted(job, problem); });
    if (!job.problems.empty()) part.jobs.push_back(std::move(job));
  }
  return part;
}

Plan shard_of(Plan plan, Shard shard) {
  for (Job& job : plan.jobs) keep_shard(job, shard);
  return plan;
}

void check_limits(const Plan& plan, const std::function<double(const Job&)>& count_configs) {
  double total = 0;
  for (const Job& job : plan.jobs) {
    const double configs = count_configs(job);
    if (configs > max_configs_per_problem) {
      throw InputError(fmt::format("{} would have {:.0f} configs a problem, over the limit of {:.0f}",
                                   job.workload->name(), configs, max_configs_per_problem));
    }
    total += configs * static_cast<double>(job.problems.size());
  }
  if (total > max_measurements)
    throw InputError(
        fmt::format("the run would have {:.0f} measurements, over the limit of {:.0f}", total, max_measurements));
}

}  // namespace teamtune
