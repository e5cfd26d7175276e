#include "plan/plan.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <set>
#include <teamtune/benchmark_json.hpp>
#include <teamtune/detail/mpi_spec.hpp>
#include <teamtune/detail/team_kind.hpp>
#include <teamtune/errors.hpp>
#include <teamtune/name_filter.hpp>
#include <teamtune/text.hpp>
#include <unordered_set>

#include "plan/table_check.hpp"

namespace teamtune {
namespace {

void check_declaration(const Workload& workload) {
  std::set<std::string> names;
  for (const auto* axes : {&workload.spec().problem_axes, &workload.spec().config_axes}) {
    for (const Axis& axis : *axes) {
      if (axis.values.empty() && !axis.optional)
        throw InputError(fmt::format("workload {} declares axis {} with no values", workload.name(), axis.name));
      if (!names.insert(axis.name).second)
        throw InputError(
            fmt::format("workload {} has both a problem and a config axis named {}", workload.name(), axis.name));
      if (axis.kind == AxisKind::text || (axis.kind == AxisKind::choice && axis.choices.empty())) continue;
      for (const Value& value : axis.values) parse_axis_values(axis, value.text());
    }
  }
}

std::vector<const Workload*> select_workloads(const std::vector<std::string>& names) {
  std::vector<const Workload*> all = sorted_workloads();
  if (all.empty()) throw InputError("this program has no workloads; register one with TEAMTUNE_WORKLOAD");
  if (names.empty()) return all;
  std::vector<const Workload*> chosen;
  for (const std::string& name : names) {
    const auto found = std::ranges::find(all, name, &Workload::name);
    if (found == all.end()) {
      std::vector<std::string> known(all.size());
      std::ranges::transform(all, known.begin(), &Workload::name);
      throw InputError(fmt::format("unknown workload '{}'; {}", name, suggest(name, known)));
    }
    if (std::ranges::count(chosen, *found) == 0) chosen.push_back(*found);
  }
  return chosen;
}

// The text after NAME= for each axis named on the command line. Naming one twice joins the lists.
using Lists = std::vector<std::pair<std::string, std::string>>;

Lists split_axes(const std::vector<std::string>& arguments, const std::vector<const Workload*>& chosen) {
  std::set<std::string> known;
  for (const Workload* workload : chosen) {
    for (const Axis& axis : workload->spec().problem_axes) known.insert(axis.name);
    for (const Axis& axis : workload->spec().config_axes) known.insert(axis.name);
  }
  Lists lists;
  for (const std::string& argument : arguments) {
    const auto equals = argument.find('=');
    if (equals == std::string::npos) throw InputError(fmt::format("--axis takes NAME=V1,V2, not '{}'", argument));
    const std::string name(trim(std::string_view(argument).substr(0, equals)));
    if (!known.contains(name))
      throw InputError(fmt::format("unknown axis '{}'; {}", name, suggest(name, {known.begin(), known.end()})));
    const auto earlier = std::ranges::find(lists, name, &Lists::value_type::first);
    if (earlier == lists.end()) {
      lists.emplace_back(name, argument.substr(equals + 1));
    } else {
      earlier->second += ',' + argument.substr(equals + 1);
    }
  }
  return lists;
}

std::vector<Axis> replacements(const std::vector<Axis>& declared, const Lists& lists) {
  std::vector<Axis> replaced;
  for (const Axis& axis : declared) {
    const auto list = std::ranges::find(lists, axis.name, &Lists::value_type::first);
    if (list != lists.end()) replaced.emplace_back(axis).values = parse_axis_values(axis, list->second);
  }
  return replaced;
}

void require_few_problems(const WorkloadSpec& spec, double count) {
  if (count > max_problems)
    throw InputError(
        fmt::format("{} would have {:.0f} problems or more, over the limit of {:.0f}", spec.name, count, max_problems));
}

// The workload's shapes. Where the user has replaced an axis in which they differ, each new value goes with the
// shape that has it, or else with the first.
std::vector<Settings> shapes_for(const WorkloadSpec& spec, const std::vector<Axis>& replaced, bool quick) {
  std::vector<Settings> shapes = quick && !spec.quick_shapes.empty() ? spec.quick_shapes : spec.shapes;
  if (shapes.empty()) shapes.resize(1);
  std::vector<Axis> varying;
  std::ranges::copy_if(replaced, std::back_inserter(varying), [&](const Axis& axis) {
    return std::ranges::any_of(shapes, [&](const Settings& shape) {
      return shape.text_or(axis.name, "") != shapes.front().text_or(axis.name, "");
    });
  });
  for (Settings& shape : shapes) {
    for (const Axis& axis : replaced) {
      if (find_axis(varying, axis.name) == nullptr) shape.erase(axis.name);
    }
  }
  if (varying.empty()) return shapes;

  require_few_problems(spec, count_combinations(varying));
  std::vector<Settings> chosen = combinations(varying);
  for (Settings& values : chosen) {
    const auto own = std::ranges::find_if(shapes, [&](const Settings& shape) {
      return std::ranges::all_of(
          values, [&](const Settings::Item& item) { return shape.text_or(item.first, "") == item.second.text(); });
    });
    Settings shape = own == shapes.end() ? shapes.front() : *own;
    shape.update(values);
    values = std::move(shape);
  }
  return chosen;
}

std::vector<Settings> expand_problems(const Workload& workload, const std::vector<Axis>& replaced, bool quick) {
  const WorkloadSpec& spec = workload.spec();
  std::vector<Settings> problems;
  std::unordered_set<std::string> seen;
  for (const Settings& shape : shapes_for(spec, replaced, quick)) {
    std::vector<Axis> axes = spec.problem_axes;
    for (Axis& axis : axes) {
      if (const Value* value = shape.find(axis.name)) {
        axis.values = {*value};
      } else if (const Axis* replacement = find_axis(replaced, axis.name)) {
        axis.values = replacement->values;
      }
    }
    std::erase_if(axes, [](const Axis& axis) { return axis.values.empty(); });
    require_few_problems(spec, static_cast<double>(problems.size()) + count_combinations(axes));
    for (Settings& problem : combinations(axes)) {
      require_ranks(spec, problem);
      if (spec.derive) spec.derive(problem);
      if (seen.insert(problem.key()).second) problems.push_back(std::move(problem));
    }
  }
  return problems;
}

std::string request_digest(const RunOptions& options, const std::vector<Axis>& replaced) {
  std::string request = options.command;
  if (options.command == "tune")
    request += fmt::format(" {} {} {}", options.seed, options.budget_seconds, options.random_search);
  for (const Axis& axis : replaced) {
    for (const Value& value : axis.values) request += Settings{{axis.name, value}}.key();
  }
  return digest(request);
}

// Counting on from the workload's position deals small workloads to different shards.
void keep_shard(std::vector<Settings>& problems, Shard shard, std::size_t position) {
  std::vector<Settings> kept;
  for (Settings& problem : problems) {
    if (position++ % shard.count == static_cast<std::size_t>(shard.index)) kept.push_back(std::move(problem));
  }
  problems = std::move(kept);
}

Job make_job(const RunOptions& options, const Workload& workload, const Lists& lists,
             const std::vector<TableRow>& table, std::size_t position) {
  const WorkloadSpec& spec = workload.spec();
  Job job{.workload = &workload, .problems = {}, .replaced = replacements(spec.config_axes, lists), .request = {}};
  job.request = request_digest(options, job.replaced);
  if (table.empty()) {
    job.problems = expand_problems(workload, replacements(spec.problem_axes, lists), options.quick);
  } else {
    take_problems(job, table);
  }
  kind_of(spec).check_values(spec, job.replaced);
  keep_shard(job.problems, options.shard, position);
  std::erase_if(job.problems, [&, wanted = name_filter(options.filter)](const Settings& problem) {
    return !wanted(problem_name(spec.name, problem));
  });
  keep_shard(job.problems, options.share, position);
  if (options.stage_ranks > 0 && spec.family == Family::mpi) {
    std::erase_if(job.problems, [&](const Settings& problem) { return problem.at("ranks") != options.stage_ranks; });
  }
  return job;
}

}  // namespace

const Kind& kind_of(const WorkloadSpec& spec) {
  if (spec.kind != nullptr) return *spec.kind;
  return spec.family == Family::mpi ? detail::exchange_kind() : detail::team_kind();
}

std::vector<const Workload*> sorted_workloads() {
  std::vector<const Workload*> all;
  for (const Workload& workload : workloads()) {
    check_declaration(workload);
    all.push_back(&workload);
  }
  std::ranges::sort(all, {}, &Workload::name);
  if (const auto twice = std::ranges::adjacent_find(all, {}, &Workload::name); twice != all.end()) {
    throw InputError(fmt::format("two workloads are named {}", (*twice)->name()));
  }
  std::ranges::stable_sort(all, {}, [](const Workload* workload) { return workload->spec().family; });
  return all;
}

void require_ranks(const WorkloadSpec& spec, const Settings& problem) {
  if (const double ranks = problem.number_or("ranks", spec.min_ranks);
      spec.family == Family::mpi && (ranks < spec.min_ranks || ranks > max_ranks)) {
    throw InputError(
        fmt::format("{} needs from {} to {} ranks, not {:.0f}", spec.name, spec.min_ranks, max_ranks, ranks));
  }
}

Plan make_plan(const RunOptions& options) {
  const auto table = options.table.empty() ? std::vector<TableRow>() : entries_to_check(options);
  std::vector<std::string> names = options.workloads;
  for (const TableRow& row : table) {
    if (std::ranges::count(workloads(), row.workload, &Workload::name) == 0)
      throw InputError(fmt::format("{} has entries for '{}', which this program lacks; name the workloads to check",
                                   options.table, row.workload));
    names.push_back(row.workload);
  }
  const auto chosen = select_workloads(names);
  const Lists lists = split_axes(options.axes, chosen);
  Lists with_ranks = lists;
  if (options.ranks > 0) {
    std::erase_if(with_ranks, [](const auto& list) { return list.first == "ranks"; });
    with_ranks.emplace_back("ranks", std::to_string(options.ranks));
  }
  Plan plan;
  for (std::size_t position = 0; position < chosen.size(); ++position) {
    const WorkloadSpec& spec = chosen[position]->spec();
    const bool is_mpi = spec.family == Family::mpi;
    if (options.stage != Stage::all && is_mpi != (options.stage == Stage::mpi)) continue;
    if (options.workloads.empty() && options.ranks > 0 && options.ranks < spec.min_ranks) continue;
    try {
      plan.push_back(make_job(options, *chosen[position], is_mpi ? with_ranks : lists, table, position));
    } catch (const InputError& error) {
      if (!table.empty()) throw InputError(fmt::format("{}, {}: {}", options.table, spec.name, error.what()));
      if (chosen.size() == 1) throw;
      throw InputError(spec.name + ": " + error.what());
    }
  }
  check_limits(plan, [](const Job& job) { return job.replaced; });
  return plan;
}

void check_limits(const Plan& plan, const std::function<std::vector<Axis>(const Job&)>& config_axes) {
  double total = 0;
  for (const Job& job : plan) {
    const double configs = count_combinations(config_axes(job));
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
