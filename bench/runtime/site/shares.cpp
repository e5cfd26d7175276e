#include "runtime/site/shares.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "runtime/site_names.hpp"
#include "runtime/sizes.hpp"

namespace teamtune {
namespace {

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
  shares.clear();
  std::map<std::string, CallStack> first_stacks;
  BySite<std::size_t> places;
  double all_seconds = 0;
  for (const SiteEvent& event : events) {
    if (event.kind != SiteEvent::Kind::timed) continue;
    all_seconds += event.seconds;
    if (!wants_site(plan.request, event.id.workload)) continue;
    ProblemId id = event.id;
    if (plan.shared_names.contains(shared_name(id))) add_kernel_axis(id.problem, event.text);
    const std::size_t* place = places.find(id);
    Share* share = place != nullptr ? &shares[*place]
                                    : &shares.emplace_back(Share{.id = id, .is_instrumented = event.is_instrumented});
    if (place == nullptr) places.add(id, shares.size() - 1);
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

Spending::Spending(const SitePlan& plan) : plan_(plan) {
  for (const Share& share : plan.shares) {
    shares_.add(share.id, &share);
    if (!share.why_not.empty()) continue;
    open_.insert(&share);
    open_weight_ += share.of_tuning;
    ++all_;
  }
}

void Spending::note(const SiteEvent& event, const std::string& machine) {
  if (event.kind == SiteEvent::Kind::claimed) claimed_.insert(event.id.key());
  if (event.kind == SiteEvent::Kind::released) claimed_.erase(event.id.key());
  if (event.kind != SiteEvent::Kind::worked) return;
  worked_.insert(event.id.key());
  const Share* share = share_of(event.id);
  if (share != nullptr && !machine.empty() && event.id.machine != machine) return;
  spent_ += event.seconds;
  if (open_.erase(share) > 0) open_weight_ -= share->of_tuning;
}

const Share* Spending::share_of(const ProblemId& id) const {
  const Share* const* found = shares_.find(id);
  return found != nullptr ? *found : nullptr;
}

double Spending::allowance_for(const Share* share) const {
  const double left = std::max(0.0, plan_.seconds_to_spend - spent_);
  // Nobody knows how many more of those are to come.
  if (share == nullptr) return left * (open_.empty() ? 0.5 : 0.25);
  // What others have overspent does not starve it.
  return std::max(left * share->of_tuning / std::max(open_weight_, share->of_tuning),
                  plan_.seconds_to_spend * share->of_tuning / 2);
}

std::string Spending::progress_of(const Share* share) const {
  if (share == nullptr) return {};
  return fmt::format(" ({} of {}, with {:.1f}% of the kernels' time)", std::min(all_ - open_.size() + 1, all_), all_,
                     100 * share->of_run);
}

Step next_site_step(const ProblemRecord& record, const SitePlan& plan, const std::string& digest) {
  return next_step(record, plan.request, digest, plan.may_search || record.confirmation.empty(),
                   plan.has_time_to_spare);
}

}  // namespace teamtune
