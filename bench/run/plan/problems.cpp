#include "run/plan/problems.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <teamtune/errors.hpp>
#include <unordered_set>

namespace teamtune {
namespace {

void require_few_problems(const WorkloadSpec& spec, double count) {
  if (count > max_problems)
    throw InputError(
        fmt::format("{} would have {:.0f} problems or more, over the limit of {:.0f}", spec.name, count, max_problems));
}

// The workload's shapes. Where the user has replaced an axis in which they differ, each new value goes with the
// shape that has it, or else with the first. The sizes of an open range all go with one shape.
std::vector<Settings> shapes_for(const WorkloadSpec& spec, const std::vector<Axis>& replaced,
                                 const std::vector<std::string>& open_axes, bool quick) {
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
      return std::ranges::all_of(values, [&](const Settings::Item& item) {
        return std::ranges::count(open_axes, item.first) > 0 || shape.text_or(item.first, "") == item.second.text();
      });
    });
    Settings shape = own == shapes.end() ? shapes.front() : *own;
    shape.update(values);
    values = std::move(shape);
  }
  return chosen;
}

// Returns why the problem is one to skip, if it is.
std::string derive_problem(const WorkloadSpec& spec, Settings& problem) {
  if (const double ranks = problem.number_or("ranks", spec.min_ranks);
      spec.family == Family::mpi && (ranks < spec.min_ranks || ranks > max_ranks)) {
    throw InputError(
        fmt::format("{} needs from {} to {} ranks, not {:.0f}", spec.name, spec.min_ranks, max_ranks, ranks));
  }
  try {
    if (spec.derive) spec.derive(problem);
  } catch (const Skip& skip) {
    return skip.what();
  }
  return {};
}

}  // namespace

void complete_problem(const WorkloadSpec& spec, Settings& problem) {
  if (const std::string unfit = derive_problem(spec, problem); !unfit.empty()) throw InputError(unfit);
}

std::vector<Settings> expand_problems(const Workload& workload, const std::vector<Axis>& replaced,
                                      const std::vector<std::string>& open_axes, bool quick) {
  const WorkloadSpec& spec = workload.spec();
  std::vector<Settings> problems;
  std::unordered_set<std::string> seen;
  std::vector<std::string> unfit;
  for (const Settings& shape : shapes_for(spec, replaced, open_axes, quick)) {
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
      if (std::string why = derive_problem(spec, problem); !why.empty()) {
        unfit.push_back(std::move(why));
      } else if (seen.insert(problem.key()).second) {
        problems.push_back(std::move(problem));
      }
    }
  }
  if (unfit.empty()) return problems;
  if (problems.empty() || std::ranges::none_of(replaced, &Axis::has_range)) throw InputError(unfit.front());
  fmt::print(stderr, "note: {} skips {} of the range's problems; {}\n", spec.name, unfit.size(), unfit.front());
  return problems;
}

}  // namespace teamtune
