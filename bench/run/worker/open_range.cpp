#include "run/worker/open_range.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <map>

namespace teamtune {

std::vector<OpenRange> OpenRange::all_in(const Plan& plan) {
  struct Group {
    std::vector<std::size_t> problems;
    std::vector<Settings> sizes;
  };
  std::vector<OpenRange> ranges;
  for (std::size_t place = 0; const Job& job : plan.jobs) {
    std::map<std::string, Group> groups;
    for (std::size_t i = 0; i < job.problems.size() && !job.open_axes.empty(); ++i) {
      Settings size;
      Settings rest;
      for (const Axis& axis : job.workload->spec().problem_axes) {
        if (const Value* value = job.problems[i].find(axis.name))
          (std::ranges::count(job.open_axes, axis.name) > 0 ? size : rest).set(axis.name, *value);
      }
      Group& group = groups[ProblemId{.machine = {}, .workload = job.workload->name(), .problem = rest}.text()];
      group.problems.push_back(place + i);
      group.sizes.push_back(std::move(size));
    }
    for (auto& [name, group] : groups) ranges.push_back({name, std::move(group.problems), group.sizes});
    place += job.problems.size();
  }
  return ranges;
}

std::vector<std::size_t> OpenRange::inner_problems() const {
  std::vector<std::size_t> inner = problems_;
  for (const std::size_t corner : grid_.corners()) std::erase(inner, problems_[corner]);
  return inner;
}

std::vector<bool> OpenRange::taken(const RecordOf& record_of) const {
  std::vector<bool> taken(problems_.size());
  for (std::size_t i = 0; i < taken.size(); ++i) taken[i] = record_of(problems_[i]) != nullptr;
  for (const std::size_t corner : grid_.corners()) taken[corner] = true;
  return taken;
}

std::size_t OpenRange::room(const RecordOf& record_of) const {
  const std::size_t count = std::ranges::count(taken(record_of), true);
  return grid_.most() - std::min(count, grid_.most());
}

std::vector<OpenRange::Errand> OpenRange::next(const RecordOf& record_of) const {
  const std::size_t room = this->room(record_of);
  if (room == 0) return {};
  std::vector<std::size_t> winners;
  for (std::size_t i = 0; i < problems_.size(); ++i) {
    const ProblemRecord* record = record_of(problems_[i]);
    if (record != nullptr && record->abandoned.empty() && !record->confirmation.empty()) winners.push_back(i);
  }

  std::map<std::size_t, std::vector<std::size_t>> untried;
  const auto loss_on = [&](std::size_t problem, std::size_t lender) {
    const auto& borrowed = record_of(problem)->borrowed;
    const auto known = borrowed.find(record_of(lender)->id.problem.key());
    if (known == borrowed.end()) untried[problem].push_back(lender);
    return known == borrowed.end() ? 0 : std::max(0.0, known->second.slowdown - 1);
  };
  std::vector<SizeGrid::Gap> gaps = grid_.gaps(winners, taken(record_of));
  for (SizeGrid::Gap& gap : gaps)
    gap.loss = (loss_on(problems_[gap.a], problems_[gap.b]) + loss_on(problems_[gap.b], problems_[gap.a])) / 2;

  std::vector<Errand> errands;
  errands.reserve(untried.size());
  for (auto& [problem, lenders] : untried) errands.push_back({.problem = problem, .lenders = std::move(lenders)});
  if (!errands.empty()) return errands;
  // Several at a time, since each round sets up their neighbours again.
  for (const std::size_t middle : grid_.worth_adding(gaps, std::clamp<std::size_t>(winners.size() / 3, 1, room)))
    errands.push_back({.problem = problems_[middle]});
  return errands;
}

std::string OpenRange::outcome(const RecordOf& record_of) const {
  const std::size_t count = std::ranges::count(taken(record_of), true);
  const char* why = count == problems_.size() ? ""
                    : room(record_of) == 0    ? ", which is as many as auto takes; x2 in its place tunes them all"
                    : next(record_of).empty() ? ", since no two neighbours' winners lose over 3% on each other"
                                              : " in the time that there was; the same command goes on";
  return fmt::format("{}: tuned {} of {} sizes{}", name_, count, problems_.size(), why);
}

}  // namespace teamtune
