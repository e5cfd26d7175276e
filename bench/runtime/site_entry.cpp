// Where an application's launches come in.

#include <algorithm>
#include <teamtune/detail/apply.hpp>

#include "platform/host.hpp"
#include "runtime/like_launches.hpp"
#include "runtime/measure/site_plan.hpp"
#include "runtime/profiled.hpp"
#include "runtime/site/entry.hpp"
#include "runtime/site_lookup.hpp"
#include "runtime/site_mode.hpp"
#include "support/per_thread.hpp"
#include "table/table_answers.hpp"

namespace teamtune::detail {
namespace {

using Answers = LikeLaunches<SiteAnswer, true>;
// For the sites with a winner that must not reach a size next to its own.
using ExactAnswers = LikeLaunches<SiteAnswer, false>;

[[gnu::noinline]] const SiteAnswer& unshared_answer(const SiteCall& call) {
  auto& exact = of_this_thread<ExactAnswers>();
  if (const SiteAnswer* known = exact.find(call.label, call.key)) return *known;
  Reached reached(call);
  SiteAnswer answer = look_up_site(reached);
  if (table().answers().has_exact_only(reached.labelled().label))
    return exact.add(call.label, call.key, std::move(answer));
  return of_this_thread<Answers>().add(call.label, call.key, std::move(answer));
}

const SiteAnswer& answer_for(const SiteCall& call) {
  const SiteAnswer* known = of_this_thread<Answers>().find(call.label, call.key);
  return known != nullptr ? *known : unshared_answer(call);
}

[[gnu::noinline]] void launch_under_tune(const SiteCall& call) {
  Reached reached(call);
  reach_site(reached);
}

}  // namespace

bool track_views_under_tune() {
  static const bool is_tracking = !environment(site_variable).empty() && track_views();
  return is_tracking;
}

SiteMode site_mode() {
  static const SiteMode mode = is_profiled() ? std::max(asked_site_mode(), SiteMode::table) : asked_site_mode();
  return mode;
}

void launch_site(const SiteCall& call) {
  // Before main, a kernel may not have made itself known yet.
  if (call.key.kernel->known == nullptr) return Reached(call).labelled().launch_default();
  if (site_mode() >= SiteMode::tuning) return launch_under_tune(call);
  if (is_profiled()) return launch_profiled(call, asked_site_mode() == SiteMode::table ? &answer_for(call) : nullptr);
  const SiteAnswer& answer = answer_for(call);
  call.launch(call.label, answer.shape, answer.config);
}

}  // namespace teamtune::detail
