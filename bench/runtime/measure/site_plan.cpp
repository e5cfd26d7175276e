#include "runtime/measure/site_plan.hpp"

#include <algorithm>

#include "runtime/measure/folder_files.hpp"
#include "runtime/measure/request_json.hpp"
#include "support/files.hpp"

namespace teamtune {

TEAMTUNE_JSON_FIELDS(HeldLaunch, number, seconds)
TEAMTUNE_JSON_FIELDS(Share, id, seconds, launches, is_instrumented, of_run, of_tuning, why_not, source)
TEAMTUNE_JSON_FIELDS(SitePlan, request, is_limited, seconds_to_spend, deadline, may_search, shares, shared_names,
                     far_views, has_time_to_spare, takes_turns, cache_bytes, purpose, left_alone, telling_launches,
                     held, checking_seconds, checking_factor, checked_sites, run_seconds)

void write_site_plan(const std::filesystem::path& folder, const SitePlan& plan) {
  replace_file(plan_file(folder), [&](std::ostream& out) { out << dump_plan(Json(plan)); });
}

SitePlan read_site_plan(const std::filesystem::path& folder) {
  const std::string text = read_file(plan_file(folder));
  return in_file("the application links another version of teamtune than the one that started it",
                 [&] { return parse_json(text).get<SitePlan>(); });
}

bool wants_site(const Request& request, const std::string& label) {
  return request.workloads.empty() || std::ranges::count(request.workloads, label) > 0;
}

}  // namespace teamtune
