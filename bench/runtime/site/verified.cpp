#include "runtime/site/verified.hpp"

#include <fmt/format.h>

#include "journal/roles.hpp"
#include "platform/runtime.hpp"
#include "verify/freedom.hpp"

namespace teamtune {

class VerifiedExperiment::CheckedTrial final : public WrappedTrial {
 public:
  CheckedTrial(VerifiedExperiment& site, std::unique_ptr<Trial> inner, Settings config)
      : WrappedTrial(std::move(inner)), site_(site), how_(site.how_), config_(std::move(config)) {}

  // A pass over the other Views is slow, and so follows only the launches that the loop asks to have poisoned.
  void poison() override { is_poisoned_ = true; }
  bool can_batch() const override { return false; }

  double run(std::int64_t launches) override {
    if (is_poisoned_) return run_first();
    const Stream& stream = how_.stream;
    double seconds = 0;
    for (std::int64_t i = 0; i < launches; ++i) {
      if (!stream.is_idempotent) how_.launch.reference().restore_start();
      seconds += inner_->run(stream.launches);
    }
    has_one_launch_ = stream.launches == 1 || stream.is_idempotent;
    return seconds / static_cast<double>(launches);
  }

  std::string check() override {
    if (!has_one_launch_) run_alone();
    if (std::exchange(is_poisoned_, false)) {
      const std::string changed = how_.launch.scribbled_by([&] { run_alone(); }, WatchedViews::Scope::near);
      if (!changed.empty()) how_.on_scribble(config_, changed);
    }
    return site_.fault_of(config_);
  }

 private:
  double run_alone() {
    how_.launch.reference().restore_start();
    has_one_launch_ = true;
    return inner_->run(1);
  }

  // A GPU loads each form of a kernel at its first launch, which can take longer than any launch does.
  double run_first() {
    constexpr double loading_seconds = 1e-3;
    const double seconds = run_alone();
    return backend().is_host() || seconds < loading_seconds + (2 * how_.stream.seconds) ? seconds : run_alone();
  }

  VerifiedExperiment& site_;
  const Verification& how_;
  Settings config_;
  bool is_poisoned_ = false;
  /// Whether the outputs are as one launch leaves them.
  bool has_one_launch_ = true;
};

Space VerifiedExperiment::space() {
  Space space = inner_.space();
  for (Candidate& candidate : space) {
    if (candidate.skip_reason.empty()) limit(candidate);
  }
  return space;
}

std::unique_ptr<Trial> VerifiedExperiment::prepare(const Settings& config) {
  return std::make_unique<CheckedTrial>(*this, inner_.prepare(config), config);
}

void VerifiedExperiment::limit(Candidate& candidate) const {
  const detail::Site& site = how_.site;
  const detail::Departure departure = site.policy.departure(candidate.config);
  candidate.facts.erase(needs_fact);
  candidate.skip_reason = why_forbidden(site, departure, how_.is_bitwise);
  if (candidate.skip_reason.empty() && how_.launch.reference().is_unsteady_with(departure))
    candidate.skip_reason = unsteady_reason;
  if (departure.needs == detail::Opening::none || !candidate.skip_reason.empty()) return;
  const OpeningWords words = words_for(departure.needs);
  if (how_.opened.contains(departure.needs)) {
    if (site.kernel != nullptr) candidate.facts.set(only_build_fact, build_identity(site));
  } else if (!how_.times_unopened) {
    candidate.skip_reason = fmt::format("it {}, which is not open", words.change);
  } else {
    const std::string at_site =
        site.is_instrumented ? "" : fmt::format("add teamtune::{} at the site, or ", words.at_site);
    candidate.facts.set(needs_fact, fmt::format("if {}: {}tune with {}", words.promise, at_site, words.flag));
  }
}

// A config whose sums may only have cancelled passes here. If it wins, other launches must clear it.
std::string VerifiedExperiment::fault_of(const Settings& config) {
  const Reference& reference = how_.launch.reference();
  const Deviation found = reference.deviation();
  const detail::Departure departure = how_.site.policy.departure(config);
  if (found.level == Deviation::Level::wrong) return found.text;
  const bool differs = found.level != Deviation::Level::none;
  if (!reference.repeats_exactly() || !departure.reorders) return {};
  const std::uint64_t bits = differs ? reference.fingerprint() : 0;
  if ((differs && departure.varies) || fingerprints_.try_emplace(config.key(), bits).first->second != bits)
    throw Skip(unsteady_reason);
  return {};
}

}  // namespace teamtune
