#include "measure/first_pass.hpp"

#include <algorithm>
#include <functional>
#include <limits>

#include "journal/roles.hpp"
#include "measure/interference.hpp"
#include "measure/probes.hpp"

namespace teamtune {
namespace {

constexpr double no_time = std::numeric_limits<double>::infinity();

std::optional<double> time_of(const Measurement& measurement) {
  return measurement.status == Status::ok ? std::optional(quiet_time(measurement.seconds)) : std::nullopt;
}

bool is_one_launch(const Measurement& measurement) { return measurement.seconds.size() == 1 && measurement.batch == 1; }

class FirstPass {
 public:
  FirstPass(Experiment& experiment, const Space& space, const TuningPlan& plan, Ledger& ledger)
      : experiment_(experiment), space_(space), plan_(plan), ledger_(ledger) {}

  bool run() {
    remember_earlier_probes();
    // How long the default takes tells the search which earlier problems are like this one.
    evaluate(record_.default_config);
    if (plan_.incumbent) evaluate(*plan_.incumbent);
    for (const Candidate& candidate : space_) {
      if (is_to_retry(candidate.config)) evaluate(candidate, no_time);
    }
    // Those that can win come first, so that faster ones that cannot neither draw the search away nor cut them short.
    const auto is_held = [](const Candidate& candidate) { return is_withheld(candidate.facts); };
    const bool has_withheld = std::ranges::any_of(space_, is_held);
    Space allowed = has_withheld ? space_ : Space();
    for (Candidate& candidate : allowed) {
      if (is_held(candidate)) candidate.skip_reason = "it is withheld";
    }
    const bool is_complete = has_withheld ? search(allowed) && search(space_) : search(space_);

    // A search passes over configs that cannot run. If that leaves no choice, the user needs one of the reasons.
    const auto is_skipped = [](const Candidate& candidate) { return !candidate.skip_reason.empty(); };
    if (space_.size() > 1 && std::ranges::count_if(space_, std::not_fn(is_skipped)) == 1 && ledger_.has_room())
      evaluate(*std::ranges::find_if(space_, is_skipped), no_time);
    return is_complete;
  }

 private:
  // A worker that died in its search has left them unreviewed.
  void remember_earlier_probes() {
    if (!plan_.effort.may_probe || !record_.confirmation.empty()) return;
    for (const Measurement& known : record_.measurements()) {
      if (known.status == Status::ok && is_one_launch(known))
        probes_.remember(known.config, known.seconds.front(),
                         known.config == record_.default_config || known.config == plan_.incumbent);
    }
  }

  // `offered` is the space, perhaps with more of it skipped.
  bool search(const Space& offered) {
    search_ = plan_.make_search(offered);
    find_best();
    std::optional<std::size_t> index;
    while (true) {
      while (repeat_a_doubtful()) {
      }
      index = search_->next();
      if (!index) {
        // What that finds may give the search cause to go on.
        probes_.end_search();
        if (repeat_a_doubtful()) continue;
      }
      if (!index || !ledger_.has_room() || (has_answer_ && has_news_ && !has_time())) break;
      const bool is_held = is_withheld(space_[*index].facts) && !offered[*index].skip_reason.empty();
      const auto seconds = is_held ? std::nullopt : time_of(evaluate(space_[*index], best_));
      if (!is_withheld(space_[*index].facts)) best_ = std::min(best_, seconds.value_or(no_time));
      search_->tell(*index, seconds);
    }
    probes_.end_search();
    while (repeat_a_doubtful()) {
    }
    return !index;
  }

  void evaluate(const Settings& config) {
    if (const auto found = std::ranges::find(space_, config, &Candidate::config); found != space_.end())
      evaluate(*found, no_time);
  }

  const Measurement& evaluate(const Candidate& candidate, double best) {
    const Measurement* earlier = record_.find(candidate.config);
    // What was enough for a search is no time for a sweep.
    const bool is_too_rough =
        earlier != nullptr && !plan_.effort.may_probe && earlier->facts.find(cold_fact) != nullptr;
    if (earlier == nullptr || is_too_rough || is_to_retry(candidate.config)) {
      if (candidate.skip_reason.empty()) ledger_.begin(candidate.config);
      const Measurement measurement = measure(experiment_, candidate, plan_.effort, best, probes_);
      if (is_too_rough && measurement.status == Status::ok) {
        ledger_.correct(measurement);
      } else {
        ledger_.add(measurement);
      }
      has_news_ = has_news_ || measurement.status != Status::skipped;
      plan_.on_measured(measurement, search_ ? search_->share_done() : 0);
    }
    const Measurement& known = *record_.find(candidate.config);
    has_answer_ = has_answer_ || known.status == Status::ok;
    return known;
  }

  // False when there is none.
  bool repeat_a_doubtful() {
    const auto config = best_ < no_time ? probes_.take_doubtful(best_, has_time()) : std::nullopt;
    if (!config) return false;
    const auto candidate = std::ranges::find(space_, *config, &Candidate::config);
    if (candidate == space_.end() || !candidate->skip_reason.empty()) return true;
    ledger_.begin(*config);
    Measurement again = measure(experiment_, *candidate, plan_.effort, best_, probes_);
    if (again.status != Status::ok) {
      ledger_.add(again);
      plan_.on_measured(again, search_->share_done());
    } else {
      // Either of two lone launches may have been disturbed.
      if (is_one_launch(again))
        again.seconds.front() = std::min(again.seconds.front(), record_.find(*config)->seconds.front());
      ledger_.correct(again);
    }
    find_best();
    search_->revise(candidate - space_.begin(), time_of(again));
    return true;
  }

  void find_best() {
    best_ = no_time;
    for (const Measurement& known : record_.measurements()) {
      if (!is_withheld(known.facts)) best_ = std::min(best_, time_of(known).value_or(no_time));
    }
  }

  bool is_to_retry(const Settings& config) const {
    return !record_.to_retry.empty() && record_.to_retry.contains(config.key());
  }
  bool has_time() const { return plan_.seconds_left() > reserve_; }

  Experiment& experiment_;
  const Space& space_;
  const TuningPlan& plan_;
  Ledger& ledger_;
  const ProblemRecord& record_ = ledger_.record();
  /// Of the time that is left, the search gets two thirds and the confirmation the rest.
  double reserve_ = std::clamp(plan_.seconds_left() / 3, 0.0, 2 * plan_.effort.confirmation_seconds);
  Probes probes_{plan_.effort};
  bool has_answer_ = false;
  /// However small the budget, a command that is repeated must get further.
  bool has_news_ = false;

  std::unique_ptr<Search> search_;
  /// Of the configs that may win.
  double best_ = no_time;
};

}  // namespace

bool take_first_pass(Experiment& experiment, const Space& space, const TuningPlan& plan, Ledger& ledger) {
  return FirstPass(experiment, space, plan, ledger).run();
}

}  // namespace teamtune
