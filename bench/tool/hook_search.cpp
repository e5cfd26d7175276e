#include "hook_search.hpp"

#include <algorithm>

#include "kinds/hooks/leaders.hpp"
#include "search/guided_search.hpp"

namespace teamtune::tool {
namespace {

// One launch may have been lucky or disturbed, so the last ones go to the leaders, in turns.
constexpr std::size_t leaders_in_run_off = 4;
constexpr std::size_t samples_in_run_off = 4;
constexpr std::size_t most_picks = hooks::most_launches - 1 - (leaders_in_run_off * (samples_in_run_off - 1));

}  // namespace

HookSearch::HookSearch(const hooks::Kernel& kernel, const ProblemId& id, const hooks::SearchPlan& plan,
                       JournalWriter& journal)
    : space_(hooks::space_of(kernel, plan.threads)),
      plan_(plan),
      journal_(journal),
      record_(*journal.state().find(id)),
      search_(first_picks(guided_search(space_, hooks::starts_of(kernel), plan.seed, hooks::roles_of(kernel)),
                          most_picks)) {
  for (const Measurement& known : record_.measurements()) {
    if (const std::size_t index = index_of(known.config); index < space_.size())
      search_->tell(index, known.status == Status::ok ? std::optional(quiet_time(known.seconds)) : std::nullopt);
  }
  plan_next_launch();
}

std::size_t HookSearch::index_of(const Settings& config) const {
  return std::ranges::find(space_, config, &Candidate::config) - space_.begin();
}

std::optional<std::size_t> HookSearch::next() {
  std::size_t launches = 1;
  for (const Measurement& known : record_.measurements()) launches += std::max<std::size_t>(1, known.seconds.size());
  if (launches >= hooks::most_launches) return std::nullopt;
  if (const auto pick = search_->next()) return pick;
  auto leaders = hooks::leaders_of(record_);
  leaders.resize(std::min(leaders.size(), leaders_in_run_off));
  const auto least =
      std::ranges::min_element(leaders, {}, [](const Measurement* known) { return known->seconds.size(); });
  if (least == leaders.end() || (*least)->seconds.size() >= samples_in_run_off) return std::nullopt;
  return index_of((*least)->config);
}

void HookSearch::plan_next_launch() {
  if (record_.finished.contains(plan_.request)) return;
  pending_ = next();
  if (!pending_) journal_.finished(record_.id, plan_.request);
}

std::optional<Settings> HookSearch::begin() {
  if (!pending_) return std::nullopt;
  journal_.setup(record_.id);
  journal_.begin(space_.at(*pending_).config);
  return space_[*pending_].config;
}

void HookSearch::end(double seconds) {
  Measurement measurement{.config = space_[*pending_].config};
  if (const Measurement* known = record_.find(measurement.config)) {
    measurement.seconds = known->seconds;
  } else {
    search_->tell(*pending_, seconds);
  }
  measurement.seconds.push_back(seconds);
  journal_.measurement(record_.id, measurement);
  plan_next_launch();
}

}  // namespace teamtune::tool
