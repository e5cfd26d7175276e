#include "runtime/site/session.hpp"

#include <fmt/format.h>
#include <unistd.h>

#include <algorithm>

#include "launch/kind.hpp"
#include "platform/build_facts.hpp"
#include "platform/clock.hpp"
#include "platform/kernel_types.hpp"
#include "runtime/measure/axis_lists.hpp"
#include "runtime/measure/conditions.hpp"
#include "runtime/measure/entry_here.hpp"
#include "runtime/measure/folder_files.hpp"
#include "runtime/site/exchange.hpp"
#include "runtime/site/in_place.hpp"
#include "runtime/site/shares.hpp"
#include "runtime/site_lookup.hpp"
#include "runtime/site_names.hpp"
#include "runtime/sizes.hpp"
#include "support/text.hpp"
#include "verify/freedom.hpp"

namespace teamtune {
namespace {

using Event = SiteEvent::Kind;

Machine describe_application(const Request& request, const Settings& world) {
  Settings facts = build_facts(backend());
  facts.update(method_facts(request, !world.empty()));
  facts.update({{"mpi", "any"}, {site_fact, tuned_in_sites}});
  facts.update(world);
  std::vector<std::string> warnings = device_warnings(backend(), world.empty(), false);
  if (world.text_or("oversubscribed", "") == "yes") warnings.emplace_back(crowded_ranks_warning);
  return {.id = digest(facts.key()), .facts = facts, .warnings = warnings};
}

// Another command, or an earlier run of this one, may have met another kernel or policy under the same label.
bool is_made_for(const detail::Site& site, const ProblemRecord& record) {
  if (!site.world.empty()) return true;
  const Measurement* own = record.find(record.default_config);
  return why_not_for(site, record.default_config, record.default_config, own != nullptr ? own->facts : Settings())
      .empty();
}

// Sets a flag for as long as it lives.
class Raised {
 public:
  explicit Raised(bool& flag) : flag_(flag) { flag_ = true; }
  Raised(const Raised&) = delete;
  Raised& operator=(const Raised&) = delete;
  ~Raised() { flag_ = false; }

 private:
  bool& flag_;
};

}  // namespace

Session::Session(std::filesystem::path folder)
    : folder_(std::move(folder)),
      plan_(read_site_plan(folder_)),
      journal_(journal_file(folder_)),
      turns_(folder_, journal_, plan_.takes_turns),
      reader_(folder_),
      process_(::getpid()),
      survey_([this](const SiteEvent& event) { report(event); }),
      checking_(plan_, [this](const SiteEvent& event) { report(event); }) {
  if (!plan_.request.table.empty()) table_ = read_table(plan_.request.table);
}

void Session::report(const SiteEvent& event) {
  const bool counts = event.kind == Event::doubted || event.kind == Event::cleared || event.kind == Event::timed ||
                      event.kind == Event::claimed || event.kind == Event::released;
  if (!counts &&
      !reported_.insert(fmt::format("{} {} {}", static_cast<int>(event.kind), event.id.key(), event.text)).second)
    return;
  turns_.with_folder([&] { add_event(folder_, event); });
}

const Machine& Session::machine_for(const detail::Site& site) {
  const std::string key = site.world.key();
  if (!machines_.contains(key)) machines_.emplace(key, describe_application(plan_.request, site.world));
  return machines_.at(key);
}

void Session::end() {
  // A forked child has its parent's totals.
  if (process_ == ::getpid()) survey_.flush();
}

void Session::pass_over(const Known& known, const std::string& reason) {
  report({.kind = Event::passed_over, .id = known.id, .text = reason});
}

Session::Alike Session::first_of_its_like(Reached& reached) {
  const detail::Site& site = reached.site();
  ProblemId id{.machine = {}, .workload = site.label, .problem = site.policy.problem};
  if (site.kernel != nullptr && plan_.shared_names.contains(shared_name(id)))
    add_kernel_axis(id.problem, identity_of(*site.kernel).name);
  const std::string name = site_name(id);
  const auto [item, is_new] =
      known_.try_emplace(name + site.world.key(), Known{.id = site_of(id), .name = name, .far_views = {}});
  Known& known = item->second;
  if (is_new) known.far_views = plan_.far_views[name];
  Alike alike{
      .known = &known, .problem = id.problem, .config = site.default_config(), .can_work_on = can_work_on(site, known)};
  alike.is_settled = !alike.can_work_on || !wants_site(plan_.request, site.label) || has_no_work(id.problem);
  if (plan_.purpose == SitePlan::Purpose::survey && site.kernel != nullptr && site.policy.kind != nullptr &&
      !has_no_work(id.problem)) {
    alike.total = &survey_.total_for(site);
    report({.kind = Event::described, .id = {.machine = machine_for(site).id, .workload = {}, .problem = {}}});
  }
  if (const Share* share = spending_.share_of(id);
      share != nullptr && !share->why_not.empty() && plan_.purpose == SitePlan::Purpose::tune) {
    alike.is_settled = true;
    report({.kind = Event::passed_over, .id = share->id, .text = share->why_not});
  }
  return alike;
}

void Session::reach(Reached& reached) {
  // A configured functor may launch kernels of its own.
  if (is_at_site_) return reached.labelled().launch_default();
  const Raised at_site(is_at_site_);
  const detail::SiteCall* call = reached.call();
  std::optional<Alike> of_exchange;
  Alike* alike =
      call != nullptr ? alike_.find(call->label, call->key) : &of_exchange.emplace(first_of_its_like(reached));
  if (alike == nullptr) alike = &alike_.add(call->label, call->key, first_of_its_like(reached));
  Known& known = *alike->known;
  ++known.number;
  const auto launch_default = [&] {
    if (call != nullptr) call->launch(call->label, {}, alike->config);
  };
  if (call != nullptr && !kokkos().can_launch_here()) {
    if (!alike->is_settled)
      pass_over(known, "this Kokkos runs launches from a second thread on that thread alone, so those are not tuned");
    return launch_default();
  }
  if (plan_.purpose == SitePlan::Purpose::survey)
    return alike->total != nullptr ? survey_.time(*alike->total, launch_default) : launch_default();
  if (plan_.purpose != SitePlan::Purpose::tune) {
    if (!alike->can_work_on) return launch_default();
    if (!alike->answer) alike->answer = call != nullptr ? look_up_site(reached) : detail::SiteAnswer();
    return checking_.reach({reached, known.name, known.number, *alike->answer, known.far_views, launch_default});
  }
  bool has_launched = false;
  if (is_due(*alike)) turns_.take([&, &site = reached.with_memory()] { has_launched = work_in_turn(site, *alike); });
  if (has_launched) return;
  turns_.wait_for_device();
  launch_default();
}

bool Session::can_work_on(const detail::Site& site, const Known& known) {
  report({.kind = Event::reached, .id = known.id});
  if (site.policy.kind == nullptr && wants_site(plan_.request, site.label))
    pass_over(known, "it does not run on the default execution space");
  return site.policy.kind != nullptr && !plan_.left_alone.contains(known.name);
}

bool Session::is_due(Alike& alike) {
  if (alike.is_settled) return false;
  Known& known = *alike.known;
  alike.is_settled = with_shared_problem(known.settled, alike.problem, std::identity()) != nullptr;
  const auto telling = plan_.telling_launches.find(known.name);
  return ++known.launches > plan_.request.skipped_launches && !alike.is_settled &&
         (telling == plan_.telling_launches.end() || known.number >= telling->second);
}

// Those of the journal that differ from this one only in their sizes.
std::vector<Settings> Session::problems_like(const ProblemId& id) {
  for (const auto& records = journal_.state().problems(); journalled_count_ < records.size(); ++journalled_count_)
    journalled_.add(records[journalled_count_].id, records[journalled_count_].id.machine);
  std::vector<Settings> problems;
  for (const auto& [problem, machine] : journalled_.of_site(id)) {
    if (machine == id.machine && size_factor(problem, id.problem)) problems.push_back(problem);
  }
  return problems;
}

// True when it has launched the site.
bool Session::work_in_turn(detail::Site& site, Alike& alike) {
  site.policy.problem = alike.problem;
  // Another process has died on a config. What it left must stay the last line, for the supervisor to see.
  if (journal_.state().in_flight()) return false;
  const Machine& machine = machine_for(site);
  if (described_.insert(machine.id).second) {
    // The ranks of one command may well differ.
    if (journal_.state().machines_of_last_command().empty())
      require_same_machine(journal_.state(), machine, plan_.request.out);
    journal_.machine(machine);
  }

  ProblemId id{.machine = machine.id, .workload = site.label, .problem = site.policy.problem};
  const std::vector<Settings> problems = problems_like(id);
  if (const Settings* shared = with_shared_problem(problems, id.problem, std::identity())) {
    id.problem = *shared;
  } else if (problems.size() >= most_problems_a_site) {
    pass_over(*alike.known, too_many_sizes());
    alike.is_settled = true;
    return false;
  }
  return work_on(site, id, alike);
}

// As `tune_in_place`.
std::string Session::tune_kernel(const SiteTask& task, const SiteMemory& memory) {
  if (!turns_.may_be_beside_others()) return tune_in_place(task, memory, plan_, folder_, journal_);
  // So that a rank with nearly this size finds the problem, and makes none of its own.
  if (journal_.state().find(task.id) == nullptr) {
    journal_.setup(task.id);
    journal_.interrupted();
  }
  report({.kind = Event::claimed, .id = task.id});
  std::string why;
  turns_.beside_others(
      [&](const std::filesystem::path& side) { why = tune_in_place(task, memory, plan_, side, journal_); });
  if (!why.empty()) report({.kind = Event::released, .id = task.id});
  return why;
}

bool Session::work_on(detail::Site& site, const ProblemId& id, Alike& alike) {
  const Request& request = plan_.request;
  Known& known = *alike.known;
  // Unless it turns out that a later launch like this one is needed.
  alike.is_settled = true;
  const auto obstacle_to = [&](const TableRow& row) {
    return site.world.empty() ? why_not_for(site, row.best, row.default_config, row.facts) : "";
  };
  const TableRow* found =
      entry_here(table_, id, machine_for(site), [&](const TableRow& row) { return obstacle_to(row).empty(); });
  const auto entry = found != nullptr ? std::optional(*found) : std::nullopt;
  if (!request.table.empty() && !entry) return false;
  const ProblemRecord* record = journal_.state().find(id);
  if (record != nullptr && !record->default_config.empty() && !is_made_for(site, *record)) {
    pass_over(known,
              "some launches have another kernel or policy than the one that was tuned at their size, and keep it");
    return false;
  }
  std::set<detail::Opening> opened;
  if (request.any_team_shape) opened.insert(detail::Opening::team_shape);
  if (request.simd_safe) opened.insert(detail::Opening::simd);
  if (entry) {
    const std::string obstacle = obstacle_to(*entry);
    report({.kind = Event::judged, .id = id, .text = obstacle, .launch = found - table_.data()});
    opened.clear();
    if (obstacle.empty() && site.world.empty() && entry->facts.find(only_build_fact) != nullptr)
      opened.insert(site.policy.departure(entry->best).needs);
  }
  const Workload workload = workload_of(site);
  Job job{.workload = &workload, .replaced = replacements(workload.spec().config_axes, split_axes(request.axes))};
  job.request = request_digest(request, job.replaced) + (entry ? digest(entry->best.key()) : "");
  for (const Axis& axis : workload.spec().config_axes) report({.kind = Event::has_axis, .text = axis.name});
  report({.kind = Event::met, .id = id, .text = job.request});

  const Step step = record == nullptr ? Step::search : next_site_step(*record, plan_, job.request);
  const auto of_kernels = machines_.find(Settings().key());
  for (const SiteEvent& event : reader_.read_new())
    spending_.note(event, of_kernels != machines_.end() ? of_kernels->second.id : "");
  const bool is_deferred = spending_.is_claimed(id) && !spending_.has_worked_on(id);
  if (is_deferred) report({.kind = Event::deferred, .id = id});
  if (is_deferred || step == Step::none || spending_.has_worked_on(id) ||
      (plan_.is_limited && seconds_now() > plan_.deadline)) {
    known.settled.push_back(id.problem);
    return false;
  }
  if (*size_factor(id.problem, site.policy.problem) > timed_size_factor) return false;

  Stopwatch watch;
  const Share* share = spending_.share_of(id);
  const SiteTask task{.site = site,
                      .job = job,
                      .id = id,
                      .step = step,
                      .entry = entry,
                      .opened = opened,
                      .share = share,
                      .end = seconds_now() + spending_.allowance_for(share),
                      .progress = spending_.progress_of(share)};
  if (site.policy.kind->communicates()) {
    tune_exchange(task, plan_, folder_, journal_);
  } else if (const std::string why = tune_kernel(task, {site, known.far_views, known.failed_tries == 0});
             !why.empty()) {
    for (const std::string& view : known.far_views) report({.kind = Event::far_view, .id = known.id, .text = view});
    constexpr int most_tries = 10;
    report({.kind = Event::waits, .id = known.id, .text = why});
    alike.is_settled = ++known.failed_tries >= most_tries;
    if (!alike.is_settled) return true;
  }
  report({.kind = Event::worked, .id = id, .seconds = watch.lap(), .launch = known.number});
  known.settled.push_back(id.problem);
  return true;
}

}  // namespace teamtune
