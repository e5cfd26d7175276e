// An exchange is a site of its rank 0, which the other ranks follow. They have all arrived before it waits for the
// lock, so whoever has the lock never waits for them.

#include "runtime/site/exchange.hpp"

#include <teamtune/detail/kernel_spec.hpp>

#include "launch/exchange/site.hpp"
#include "platform/host.hpp"
#include "platform/sharing.hpp"
#include "runtime/measure/fault_note.hpp"
#include "runtime/measure/leader.hpp"
#include "runtime/site/entry.hpp"

namespace teamtune {
namespace {

// Rank 0 sends the results folder when there is tuning to do, and nothing when there is no more.
void lead_exchange(const detail::AgreedExchange& exchange, detail::DryRun& dry_run, double gap_seconds) {
  const auto declare = [&](Workload& workload) {
    workload.default_launch({{"variant", std::string(detail::variants.at(exchange.default_variant).name)}});
  };
  const auto tune = [&](const Setup& setup, const detail::KernelSpec& /*unused*/) {
    std::string folder = environment(site_variable);
    dry_run.broadcast(folder);
    const auto local = dry_exchange(exchange, dry_run, gap_seconds, &setup);
    Leader leader(*local, dry_run);
    setup.use(leader, true);
  };
  detail::Site site;
  site.label = exchange.label;

  site.policy = {
      .kind = &exchange_site_kind(), .problem = exchange_problem(exchange), .declare = declare, .tune = tune};
  // The application's own exchange is over by now.
  site.launch_default = [] {};
  site.world = {{"mpi", exchange.library},
                {"ranks", exchange.ranks},
                {nodes_fact, exchange.nodes},
                {"oversubscribed", exchange.cpus_per_rank == 0 ? "yes" : "no"}};
  site.may_reduce = exchange.has_any_collective;
  Reached reached(std::move(site));
  reach_site(reached);
  std::string nothing;
  dry_run.broadcast(nothing);
}

void follow_exchange(const detail::AgreedExchange& exchange, detail::DryRun& dry_run, double gap_seconds) {
  while (true) {
    std::string folder;
    dry_run.broadcast(folder);
    if (folder.empty()) return;
    const FaultNote note(folder, true);
    try {
      follow(*dry_exchange(exchange, dry_run, gap_seconds, nullptr), dry_run, [] {});
    } catch (const Skip&) {  // NOLINT(bugprone-empty-catch): rank 0 got the same, and records it
    }
  }
}

}  // namespace

void tune_exchange(const SiteTask& task, const SitePlan& plan, const std::filesystem::path& folder,
                   JournalWriter& journal) {
  try {
    if (const ProblemRecord* record = journal.state().find(task.id)) require_working_default(*record);
    if (plan.request.bitwise && task.site.may_reduce)
      throw Skip("another variant of a collective may add in another order, which --bitwise rules out");
    journal.setup(task.id);
    const double timeout = plan.request.timeout_seconds;
    Watchdog watchdog(folder, timeout);
    watchdog.allow(10 * timeout);
    take_site_step(task, plan, {}, journal, watchdog, timeout);
  } catch (const Skip& skip) {
    journal.abandoned(task.id, skip.what());
  }
}

void detail::reach_exchange(AgreedExchange& exchange, DryRun& dry_run, double gap_seconds) {
  fence_if_started();

  if (!exchange.cpus_per_rank) exchange.cpus_per_rank = share_cpus(usable_cpus(), dry_run).least;
  if (dry_run.rank() == 0)
    lead_exchange(exchange, dry_run, gap_seconds);
  else
    follow_exchange(exchange, dry_run, gap_seconds);
}

}  // namespace teamtune
