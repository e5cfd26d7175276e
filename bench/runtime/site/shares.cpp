#include "runtime/site/shares.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "runtime/site_names.hpp"
#include "runtime/sizes.hpp"

namespace teamtune {
namespace {

template <class Shares>
auto* find_share(Shares& shares, const ProblemId& id) {
  const Settings other_site;
  return with_shared_problem(shares, id.problem, [&](const Share& share) -> const Settings& {
    return share.id.workload == id.workload ? share.id.problem : other_site;
  });
}

// What a user has written or named as a site is always tuned.
std::string why_not_tuned(const Share& share, std::size_t place, const SitePlan& plan, double seconds) {
  // Tuning these few costs little, and a short run may not show what matters.
  constexpr std::size_t always_tuned = 32;
  constexpr double least_share = 5e-4;
  // The fewest that compare one config with the default.
  constexpr double fewest_launches = 30;
  if (!share.is_instrumented || !plan.request.workloads.empty() || plan.request.command != "tune" || place == 0)
    return {};
  if (place >= always_tuned && share.of_run < least_share) return "it takes under 0.05% of the kernels' time";
  if (share.of_tuning * seconds < fewest_launches * share.seconds / static_cast<double>(share.launches))
    return "its part of the time for tuning is too short for its launches; name it, or give a larger --budget";
  return {};
}

// The sum of `of_tuning` over the problems that have not been worked on, and the seconds spent on the others.
struct Remaining {
  double weight = 0;
  double spent = 0;
  std::size_t done = 0;
  std::size_t all = 0;
};

Remaining remaining_of(const SitePlan& plan, const std::vector<SiteEvent>& events) {
  Remaining remaining;
  std::set<const Share*> done;
  for (const SiteEvent& event : events) {
    if (event.kind != SiteEvent::Kind::worked) continue;
    remaining.spent += event.seconds;
    done.insert(share_of(plan, event.id));
  }
  for (const Share& share : plan.shares) {
    if (!share.why_not.empty()) continue;
    ++remaining.all;
    remaining.done += done.count(&share);
    remaining.weight += done.contains(&share) ? 0 : share.of_tuning;
  }
  return remaining;
}

}  // namespace

std::string too_many_sizes() {
  return fmt::format("it has more than {} sizes, and the others get the nearest entry", most_problems_a_site);
}

void add_shared_names(SitePlan& plan, const std::vector<SiteEvent>& events) {
  std::map<std::string, std::string> first_kernels;
  for (const SiteEvent& event : events) {
    if (event.kind != SiteEvent::Kind::timed) continue;
    const std::string name = shared_name(event.id);
    if (first_kernels.try_emplace(name, event.text).first->second != event.text) plan.shared_names.insert(name);
  }
}

std::vector<CallStack> share_out(SitePlan& plan, const std::vector<SiteEvent>& events, double seconds) {
  std::vector<Share>& shares = plan.shares;
  std::map<std::string, CallStack> first_stacks;
  double all_seconds = 0;
  for (const SiteEvent& event : events) {
    if (event.kind != SiteEvent::Kind::timed) continue;
    all_seconds += event.seconds;
    if (!wants_site(plan.request, event.id.workload)) continue;
    ProblemId id = event.id;
    if (plan.shared_names.contains(shared_name(id))) add_kernel_axis(id.problem, event.text);
    Share* share = find_share(shares, id);
    if (share == nullptr) share = &shares.emplace_back(Share{.id = id, .is_instrumented = event.is_instrumented});
    first_stacks.try_emplace(share->id.key(), event.stack);
    share->seconds += event.seconds;
    share->launches += event.launch;
  }
  std::ranges::stable_sort(shares, std::greater<>(), &Share::seconds);
  double wanted_seconds = 0;
  for (const Share& share : shares) wanted_seconds += share.seconds;
  // Each problem takes some time however short its kernel is, so this part goes to all alike.
  constexpr double even_part = 0.3;
  std::map<std::string, std::size_t> sizes;
  std::vector<CallStack> stacks;
  for (std::size_t place = 0; Share& share : shares) {
    const double even = 1.0 / static_cast<double>(shares.size());
    share.of_run = all_seconds > 0 ? share.seconds / all_seconds : even;
    share.of_tuning =
        (even_part * even) + ((1 - even_part) * (wanted_seconds > 0 ? share.seconds / wanted_seconds : even));
    share.why_not = why_not_tuned(share, place++, plan, seconds);
    if (share.why_not.empty() && ++sizes[site_name(share.id)] > most_problems_a_site) share.why_not = too_many_sizes();
    stacks.push_back(std::move(first_stacks[share.id.key()]));
  }
  return stacks;
}

const Share* share_of(const SitePlan& plan, const ProblemId& id) { return find_share(plan.shares, id); }

double allowance_for(const ProblemId& id, const SitePlan& plan, const std::vector<SiteEvent>& events) {
  const Remaining remaining = remaining_of(plan, events);
  const double left = std::max(0.0, plan.seconds_to_spend - remaining.spent);
  const Share* share = share_of(plan, id);
  // Nobody knows how many more of those are to come.
  if (share == nullptr) return left * (remaining.weight > 0 ? 0.25 : 0.5);
  // What others have overspent does not starve it.
  return std::max(left * share->of_tuning / std::max(remaining.weight, share->of_tuning),
                  plan.seconds_to_spend * share->of_tuning / 2);
}

std::string progress_of(const ProblemId& id, const SitePlan& plan, const std::vector<SiteEvent>& events) {
  const Share* share = share_of(plan, id);
  if (share == nullptr) return {};
  const Remaining remaining = remaining_of(plan, events);
  return fmt::format(" ({} of {}, with {:.1f}% of the kernels' time)", std::min(remaining.done + 1, remaining.all),
                     remaining.all, 100 * share->of_run);
}

Step next_site_step(const ProblemRecord& record, const SitePlan& plan, const std::string& digest) {
  return next_step(record, plan.request, digest, plan.may_search || record.confirmation.empty(),
                   plan.has_time_to_spare);
}

}  // namespace teamtune
