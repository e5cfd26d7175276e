#pragma once

#include "launch/kind.hpp"
#include "measure/tuning.hpp"
#include "runtime/measure/job.hpp"
#include "runtime/measure/request.hpp"

namespace teamtune {

/// How the request's command goes about one problem: its effort, its search, and what the kind says of it.
/// `is_one_of_several` says that other processes will share the confirmation.
/// `entry` is the one that `check` measures, or null. All arguments but `id` must outlive the result.
TuningPlan tuning_plan(const Request& request, const Job& job, const Kind& kind, const ProblemId& id,
                       const TableRow* entry, const Journal& journal, bool is_one_of_several);

/// The `Effort::settle_seconds` that suits this kind on this device.
double settle_seconds(const Request& request, const Kind& kind);

/// The search that `sweep` or `tune` asks for. The request and the journal must outlive it.
std::function<std::unique_ptr<Search>(const Space&)> search_for(const Request& request, const ProblemId& id,
                                                                const Journal& journal,
                                                                const std::function<Roles(const Space&)>& roles);

}  // namespace teamtune
