#pragma once

#include <cstdio>
#include <teamtune/records.hpp>

#include "run/plan/plan.hpp"
#include "run/worker/assignment.hpp"
#include "runtime/measure/watchdog.hpp"

namespace teamtune {

/// Works through the problems of a plan, as a lone worker or as rank 0.
void lead_tasks(const Plan& plan, const Assignment& assignment, Machine machine, Watchdog& watchdog,
                std::FILE* progress);

/// On every other rank: does as rank 0 says, until that calls `dismiss_followers`.
void follow_tasks(const Plan& plan, Watchdog& watchdog);
void dismiss_followers();

}  // namespace teamtune
