#include "measure/online_search.hpp"

#include <algorithm>
#include <condition_variable>
#include <mutex>
#include <teamtune/errors.hpp>
#include <thread>

#include "measure/loop.hpp"
#include "search/guided_search.hpp"
#include "search/search.hpp"

namespace teamtune {

// The search runs on a thread of its own, in strict turns with the caller: it is asleep during every launch.
class OnlineSearch::Turns final : public Experiment {
 public:
  Turns(Space space, const std::vector<Settings>& starts, const std::optional<Roles>& roles)
      : ledger(space.front().config, roles), space_(std::move(space)) {
    std::unique_lock lock(mutex_);
    thread_ = std::thread([this, starts] { search(starts); });
    changed_.wait(lock, [&] { return callers_turn_; });
  }
  Turns(const Turns&) = delete;
  Turns& operator=(const Turns&) = delete;

  ~Turns() override {
    abandoned_ = true;
    if (wanted) answer(std::nullopt);
    thread_.join();
  }

  void answer(std::optional<double> seconds) {
    answer_ = seconds;
    pass_turn(false);
  }

  Space space() override { return space_; }
  Work work() const override { return {}; }
  std::unique_ptr<Trial> prepare(const Settings& config) override {
    return std::make_unique<CallersTrial>(*this,
                                          std::ranges::find(space_, config, &Candidate::config) - space_.begin());
  }

  std::optional<std::size_t> wanted;
  MemoryLedger ledger;

 private:
  struct Abandoned {};

  class CallersTrial final : public Trial {
   public:
    CallersTrial(Turns& turns, std::size_t index) : turns_(turns), index_(index) {}

    void poison() override {}
    std::string check() override { return {}; }
    bool can_batch() const override { return false; }
    double run(std::int64_t /*launches*/) override {
      turns_.wanted = index_;
      turns_.pass_turn(true);
      if (turns_.abandoned_) throw Abandoned();
      if (!turns_.answer_) throw Skip("it could not be launched");
      return *turns_.answer_;
    }

   private:
    Turns& turns_;
    std::size_t index_;
  };

  void pass_turn(bool to_caller) {
    std::unique_lock lock(mutex_);
    callers_turn_ = to_caller;
    changed_.notify_all();
    changed_.wait(lock, [&] { return callers_turn_ != to_caller; });
  }

  void search(const std::vector<Settings>& starts) {
    // Every launch spent on a loser slows the program down, so the confirmation is a small one.
    Effort effort = Effort().for_search();
    effort.finalists = 3;
    effort.min_rounds = effort.max_rounds = 10;
    effort.busy_factor = 1;
    effort.round_seconds = 0;
    const auto make_search = [&](const Space& space) {
      return until_stalled(guided_search(space, starts, 1, roles_of(ledger.record().roles, space)), space);
    };
    try {
      search_then_confirm(*this, space_, {.effort = effort, .seed = 1, .request = {}, .make_search = make_search},
                          ledger);
    } catch (const Abandoned&) {  // NOLINT(bugprone-empty-catch): nobody is left to ask for a result
    }
    const std::scoped_lock lock(mutex_);
    wanted.reset();
    callers_turn_ = true;
    changed_.notify_all();
  }

  Space space_;
  std::mutex mutex_;
  std::condition_variable changed_;
  bool callers_turn_ = false;
  bool abandoned_ = false;
  std::optional<double> answer_;
  std::thread thread_;
};

OnlineSearch::OnlineSearch(Space space, const std::vector<Settings>& starts, const std::optional<Roles>& roles)
    : turns_(std::make_unique<Turns>(std::move(space), starts, roles)) {}

OnlineSearch::~OnlineSearch() = default;

std::optional<std::size_t> OnlineSearch::next() const { return turns_->wanted; }

void OnlineSearch::tell(std::optional<double> seconds) { turns_->answer(seconds); }

const ProblemRecord& OnlineSearch::record() const { return turns_->ledger.record(); }

}  // namespace teamtune
