#include "measure/online_search.hpp"

#include <algorithm>
#include <teamtune/errors.hpp>

namespace teamtune {

namespace {

struct Abandoned {};

}  // namespace

class OnlineSearch::CallersTrial final : public Trial {
 public:
  CallersTrial(OnlineSearch& search, std::size_t index) : search_(search), index_(index) {}

  void poison() override {}
  std::string check() override { return {}; }
  bool can_batch() const override { return false; }
  double run(std::int64_t /*launches*/) override {
    search_.wanted_ = index_;
    search_.pass_turn(true);
    if (search_.abandoned_) throw Abandoned();
    if (!search_.answer_) throw Skip("it could not be launched");
    return *search_.answer_;
  }

 private:
  OnlineSearch& search_;
  std::size_t index_;
};

OnlineSearch::OnlineSearch(Space space, const std::vector<Settings>& starts, const std::optional<Roles>& roles)
    : space_(std::move(space)), ledger_(space_.front().config, roles) {
  std::unique_lock lock(mutex_);
  thread_ = std::thread([this, starts] { search(starts); });
  changed_.wait(lock, [&] { return callers_turn_; });
}

OnlineSearch::~OnlineSearch() {
  abandoned_ = true;
  if (wanted_) tell(std::nullopt);
  thread_.join();
}

void OnlineSearch::tell(std::optional<double> seconds) {
  answer_ = seconds;
  pass_turn(false);
}

std::unique_ptr<Trial> OnlineSearch::prepare(const Settings& config) {
  return std::make_unique<CallersTrial>(*this, std::ranges::find(space_, config, &Candidate::config) - space_.begin());
}

void OnlineSearch::pass_turn(bool to_caller) {
  std::unique_lock lock(mutex_);
  callers_turn_ = to_caller;
  changed_.notify_all();
  changed_.wait(lock, [&] { return callers_turn_ != to_caller; });
}

void OnlineSearch::search(const std::vector<Settings>& starts) {
  // Every launch spent on a loser slows the program down, so the confirmation is a small one.
  Effort effort = Effort().for_search();
  effort.finalists = 3;
  effort.min_rounds = effort.max_rounds = 10;
  effort.busy_factor = 1;
  effort.round_seconds = 0;
  const auto make_search = [&](const Space& space) {
    return until_stalled(guided_search(space, starts, 1, roles_of(ledger_.record().roles, space)), space);
  };
  try {
    search_then_confirm(*this, space_, {.effort = effort, .seed = 1, .make_search = make_search}, ledger_);
  } catch (const Abandoned&) {  // NOLINT(bugprone-empty-catch): nobody is left to ask for a result
  }
  const std::scoped_lock lock(mutex_);
  wanted_.reset();
  callers_turn_ = true;
  changed_.notify_all();
}

}  // namespace teamtune
