#include "runtime/site/checking.hpp"

#include <bit>
#include <thread>

#include "platform/guard.hpp"
#include "runtime/site_lookup.hpp"
#include "verify/freedom.hpp"

namespace teamtune {
namespace {

SiteEvent with(SiteEvent event, SiteEvent::Kind kind, std::string text = {}) {
  event.kind = kind;
  event.text = std::move(text);
  return event;
}

SiteEvent event_about(const Checking::Arrival& arrival) {
  const Choice* choice = arrival.answer.choice;
  return {.kind = {},
          .id = {.machine = {},
                 .workload = arrival.reached.labelled().label,
                 .problem = choice != nullptr ? choice->problem : Settings()},
          .launch = arrival.launch};
}

const char* precision_of(const Reference& reference) {
  const auto is_single = [](const Reference::Checked& each) {
    return each.saved->output().element == Element::float32;
  };
  return std::ranges::any_of(reference.checked(), is_single) ? "single" : "double";
}

bool is_always_checked(std::int64_t launch) { return std::has_single_bit(static_cast<std::uint64_t>(launch)); }

// As tuning has done, so that what that did to the program shows again.
void repeat_for(double seconds, const detail::Site& site, const Reference& reference) {
  Stopwatch watch;
  while (seconds > 0) {
    reference.restore_start();
    site.launch_default();
    fence();
    seconds -= watch.lap();
  }
}

}  // namespace

double Checking::held_seconds(const Arrival& arrival) const {
  const auto of_site = plan_.held.find(arrival.name);
  if (of_site == plan_.held.end()) return 0;
  double seconds = 0;
  for (const HeldLaunch& held : of_site->second) {
    if (held.number == arrival.launch) seconds = std::max(seconds, held.seconds);
  }
  return seconds;
}

void Checking::delay(const Arrival& arrival) const {
  fence();
  Stopwatch watch;
  arrival.launch_default();
  fence();
  std::this_thread::sleep_for(std::chrono::duration<double>(watch.lap() + held_seconds(arrival)));
}

// Every launch, as far as time allows. That time grows as the program goes on, which spreads the checks over it.
bool Checking::is_due(Progress& progress, const Arrival& arrival) {
  if (progress.is_over) return false;
  constexpr std::int64_t most_checks_for_doubts = 16;
  if (is_always_checked(++progress.launches) ||
      (progress.has_doubts() && ++progress.checks_for_doubts <= most_checks_for_doubts)) {
    report_(with(event_about(arrival), SiteEvent::Kind::checked, std::to_string(progress.launches)));
    return true;
  }
  // A rank that has taken longer than a whole run has waited for the checks of others, which must not earn it more.
  const double waited = is_one_of_several_ ? std::max(0.0, program_seconds_ - plan_.run_seconds) : 0;
  const double allowed = plan_.checking_seconds + (plan_.checking_factor * (program_seconds_ - waited)) - waited;
  if (progress.seconds * static_cast<double>(plan_.checked_sites) < allowed) return true;
  if (!std::exchange(progress.is_thinned, true))
    report_(with(event_about(arrival), SiteEvent::Kind::thinned, std::to_string(progress.launches - 1)));
  return false;
}

void Checking::check(TrialLaunch& trial, const detail::Site& site, const detail::SiteAnswer& answer, Progress& progress,
                     SiteEvent about) {
  using enum Deviation::Level;
  Reference& reference = trial.reference();
  const auto launch = [&] {
    reference.restore_start();
    skip_on_exception([&] {
      site.launch_tuned(answer);
      fence();
    });
  };
  launch();
  if (const std::string changed = trial.scribbled_by(launch, WatchedViews::Scope::all); !changed.empty())
    throw Skip("it changed " + changed);
  const detail::Departure departure = site.policy.departure(answer.choice->config);
  Deviation found = reference.deviation();
  if (found.level != none || (departure.reorders && adds_reals(site)))
    report_(with(about, SiteEvent::Kind::rounds, precision_of(reference)));
  if (found.level != none) {
    const std::uint64_t bits = reference.fingerprint();
    // A launch that does not repeat by itself shows nothing of the winner.
    if (!reference.measure_repeats().empty()) return;
    launch();
    const Deviation first = std::exchange(found, reference.deviation());
    if (found.level == wrong) throw Skip(found.text);
    if (reference.repeats_exactly() && (departure.varies || reference.fingerprint() != bits))
      throw Skip(first.level == wrong && found.level == none ? first.text : unsteady_reason);
  }

  const bool had_doubts = progress.has_doubts();
  progress.doubts.resize(std::max(progress.doubts.size(), reference.checked().size()));
  for (std::size_t i = 0; i < reference.checked().size(); ++i)
    progress.doubts[i].update(reference.checked()[i], found.level);
  if (progress.has_doubts() != had_doubts)
    report_(with(about, had_doubts ? SiteEvent::Kind::cleared : SiteEvent::Kind::doubted, found.text));
  if (is_always_checked(progress.launches) && reference.is_unsteady_with(departure) &&
      reference.measure_repeats().empty() && reference.repeats_exactly())
    throw Skip(unsteady_reason);
}

void Checking::reach(const Arrival& arrival) {
  if (plan_.purpose == SitePlan::Purpose::delay) return delay(arrival);
  const detail::SiteAnswer& answer = arrival.answer;
  Progress& progress = progress_[answer.choice];
  program_seconds_ += watch_.lap();
  const bool checks = answer.choice != nullptr && is_due(progress, arrival);
  const double held = arrival.reached.call() != nullptr ? held_seconds(arrival) : 0;
  if (!checks && held == 0) return arrival.launch_default();
  detail::Site& site = arrival.reached.with_memory();
  const SiteEvent about = event_about(arrival);
  fence();
  program_seconds_ += watch_.lap();
  if (!cpu_wait_) cpu_wait_.emplace();
  const double waited_before = cpu_wait_->seconds();
  std::optional<TrialLaunch> trial;
  try {
    add_reachable_views(site, arrival.far_views);
    trial.emplace(site, plan_.strictness());
    if (trial->launch_own_policy(arrival.far_views)) {
      trial->reference().drop_inputs();
      repeat_for(held, site, trial->reference());
      if (checks) check(*trial, site, answer, progress, about);
    } else if (constexpr int most_misses = 10; ++progress.misses > most_misses) {
      throw LeftAlone("it changes ever more Views that its functor does not hold");
    }
  } catch (const NoRoom&) {
    // Without room to save this launch, it is one of those that are not checked.
    if (!trial) return site.launch_default();
  } catch (const LeftAlone& reason) {
    progress.is_over = true;
    report_(with(about, SiteEvent::Kind::unfit, reason.what()));
  } catch (const Skip& fault) {
    if (!trial) return site.launch_default();
    progress.is_over = true;
    report_(with(about, SiteEvent::Kind::wrong, fault.what()));
  }
  trial.reset();
  // Other work on the machine must not make for fewer checks.
  progress.seconds += std::max(0.0, watch_.lap() - (cpu_wait_->seconds() - waited_before));
}

}  // namespace teamtune
