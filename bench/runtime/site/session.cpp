#include "runtime/site/session.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <mutex>

#include "launch/kind.hpp"
#include "platform/build_facts.hpp"
#include "platform/clock.hpp"
#include "runtime/measure/axis_lists.hpp"
#include "runtime/measure/conditions.hpp"
#include "runtime/measure/entry_here.hpp"
#include "runtime/measure/folder_files.hpp"
#include "runtime/site/exchange.hpp"
#include "runtime/site/in_place.hpp"
#include "runtime/site_lookup.hpp"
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

// Equal for launches that differ only in their sizes.
std::string name_of(const detail::Site& site) {
  std::string name = site.label + '\n' + site.world.key();
  for (const auto& [axis, value] : site.policy.problem) name += '\n' + (value.is_number() ? axis : value.text());
  return name;
}

// The nearest of these problems that the launch may share.
std::optional<Settings> shared_problem(const std::vector<Settings>& problems, const Settings& launch) {
  const auto factor = [&](const Settings& problem) { return *size_factor(problem, launch); };
  const auto nearest = std::ranges::min_element(problems, {}, factor);
  return nearest != problems.end() && factor(*nearest) < shared_size_factor ? std::optional(*nearest) : std::nullopt;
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

// The right to append to the journal and the events.
class Holding {
 public:
  Holding(const FolderLock& lock, JournalWriter& journal, bool& flag) : lock_(lock), journal_(journal), raised_(flag) {
    journal_.acquire();
  }
  Holding(const Holding&) = delete;
  Holding& operator=(const Holding&) = delete;
  ~Holding() { journal_.release(); }

 private:
  std::scoped_lock<const FolderLock> lock_;
  JournalWriter& journal_;
  Raised raised_;
};

}  // namespace

Session::Session(std::filesystem::path folder)
    : folder_(std::move(folder)),
      plan_(read_site_plan(folder_)),
      lock_(folder_),
      journal_(journal_file(folder_)),
      checking_(plan_, [this](const SiteEvent& event) { report(event); }) {
  if (!plan_.request.table.empty()) table_ = read_table(plan_.request.table);
}

void Session::report(const SiteEvent& event) {
  const bool counts = event.kind == Event::doubted || event.kind == Event::cleared;
  if (!counts &&
      !reported_.insert(fmt::format("{} {} {}", static_cast<int>(event.kind), event.id.key(), event.text)).second)
    return;
  std::unique_lock lock(lock_, std::defer_lock);
  if (!has_lock_) lock.lock();
  add_event(folder_, event);
}

const Machine& Session::machine_for(const detail::Site& site) {
  const std::string key = site.world.key();
  if (!machines_.contains(key)) machines_.emplace(key, describe_application(plan_.request, site.world));
  return machines_.at(key);
}

void Session::pass_over(const detail::Site& site, const std::string& reason) {
  report({.kind = Event::passed_over, .id = {.machine = {}, .workload = site.label, .problem = {}}, .text = reason});
}

void Session::reach(const detail::Site& site) {
  // A configured functor may launch kernels of its own.
  if (is_at_site_) return site.launch_default();
  const Raised at_site(is_at_site_);
  Known& known = known_.try_emplace(name_of(site), Known{.kernel = site.kernel}).first->second;
  ++known.number;
  if (plan_.purpose != SitePlan::Purpose::tune)
    return can_work_on(site) ? checking_.reach(site, known.number) : site.launch_default();
  if (can_work_on(site) && is_due(site, known) && lock_and_work(site, known)) return;
  lock_.wait_until_free();
  site.launch_default();
}

bool Session::can_work_on(const detail::Site& site) {
  report({.kind = Event::reached, .id = {.machine = {}, .workload = site.label, .problem = {}}});
  if (plan_.left_alone.contains(site.label)) return false;
  const char* obstacle = nullptr;
  if (site.policy.kind == nullptr) {
    obstacle = "it does not run on the default execution space";
  } else if (site.label.empty()) {
    obstacle = "it needs a label, by which the table is asked";
  } else if (site.world.empty() && !kokkos().can_launch_here()) {
    obstacle = "this Kokkos runs launches from a second thread on that thread alone, so those are not tuned";
  }
  if (obstacle != nullptr && wants_site(plan_.request, site.label)) pass_over(site, obstacle);
  return obstacle == nullptr;
}

bool Session::is_due(const detail::Site& site, Known& known) {
  if (!wants_site(plan_.request, site.label) || known.is_given_up) return false;
  const Settings& problem = site.policy.problem;
  if (std::ranges::any_of(problem, [](const auto& axis) { return axis.second < Value(1); })) return false;
  if (*known.kernel != *site.kernel) return true;
  const auto telling = plan_.telling_launches.find(site.label);
  return ++known.launches > plan_.request.skipped_launches && !shared_problem(known.settled, problem) &&
         (telling == plan_.telling_launches.end() || known.number >= telling->second);
}

std::vector<Settings> Session::problems_of(const detail::Site& site, const Machine& machine) const {
  std::vector<Settings> problems;
  for (const ProblemRecord& record : journal_.state().problems()) {
    const ProblemId& id = record.id;
    if (id.machine == machine.id && id.workload == site.label && size_factor(id.problem, site.policy.problem))
      problems.push_back(id.problem);
  }
  return problems;
}

// True when it has launched the site.
bool Session::lock_and_work(const detail::Site& site, Known& known) {
  const Holding holding(lock_, journal_, has_lock_);
  // Another process has died on a config. What it left must stay the last line, for the supervisor to see.
  if (journal_.state().in_flight()) return false;
  const Machine& machine = machine_for(site);
  if (described_.insert(machine.id).second) {
    // The ranks of one command may well differ.
    if (journal_.state().machines_of_last_command().empty())
      require_same_machine(journal_.state(), machine, plan_.request.out);
    journal_.machine(machine);
  }

  const std::vector<Settings> problems = problems_of(site, machine);
  ProblemId id{.machine = machine.id, .workload = site.label, .problem = site.policy.problem};
  if (*known.kernel != *site.kernel) {
    known.is_given_up = true;
    const std::string reason = "two kernels have this label, and would get each other's config; give each its own";
    pass_over(site, reason);
    for (const Settings& problem : problems) withdraw({id.machine, id.workload, problem}, reason, journal_);
    return false;
  }
  if (const auto shared = shared_problem(problems, id.problem)) {
    id.problem = *shared;
  } else if (problems.size() >= most_problems_a_site) {
    pass_over(site,
              fmt::format("it has more than {} sizes, and the others get the nearest entry", most_problems_a_site));
    return false;
  }
  return work_on(site, id, known);
}

bool Session::work_on(const detail::Site& site, const ProblemId& id, Known& known) {
  const Request& request = plan_.request;
  const auto entry = entry_here(table_, id, machine_for(site));
  if (!request.table.empty() && !entry) {
    known.is_given_up = true;
    return false;
  }
  const ProblemRecord* record = journal_.state().find(id);
  if (record != nullptr && !record->default_config.empty() && !is_made_for(site, *record)) {
    pass_over(site,
              "some launches have another kernel or policy than the one that was tuned at their size, and keep it");
    return false;
  }
  bool opens_team_shape = request.any_team_shape;
  if (entry && site.world.empty()) {
    const std::string obstacle = why_not_for(site, entry->best, entry->default_config, entry->facts);
    if (!obstacle.empty()) report({.kind = Event::stale, .id = id, .text = obstacle});
    opens_team_shape = obstacle.empty() && entry->facts.find(only_build_fact) != nullptr;
  }
  const Workload workload = workload_of(site);
  Job job{.workload = &workload, .replaced = replacements(workload.spec().config_axes, split_axes(request.axes))};
  job.request = request_digest(request, job.replaced) + (entry ? digest(entry->best.key()) : "");
  for (const Axis& axis : workload.spec().config_axes) report({.kind = Event::has_axis, .id = id, .text = axis.name});
  report({.kind = Event::met, .id = id, .text = job.request});

  const Step step =
      record == nullptr ? Step::search : next_step(*record, request, job.request, true, plan_.has_time_to_spare);
  const auto is_its_work = [&](const SiteEvent& event) {
    return event.kind == Event::worked && event.id.key() == id.key();
  };
  if (step == Step::none || std::ranges::any_of(read_events(folder_), is_its_work) ||
      (request.budget_seconds > 0 && seconds_now() > plan_.deadline)) {
    known.settled.push_back(id.problem);
    return false;
  }
  if (*size_factor(id.problem, site.policy.problem) > timed_size_factor) return false;

  Stopwatch watch;
  const SiteTask task{
      .site = site, .job = job, .id = id, .step = step, .entry = entry, .opens_team_shape = opens_team_shape};
  if (site.policy.kind->communicates()) {
    tune_exchange(task, plan_, folder_, journal_);
  } else if (!tune_in_place(task, plan_, folder_, journal_)) {
    constexpr int most_idle_launches = 10;
    pass_over(site,
              "a launch left its outputs as it found them, within the tolerance, so no config could be checked on it; "
              "--skip N starts later, and --tolerance sets a finer one");
    if (++known.idle_launches < most_idle_launches) return true;
  }
  report({.kind = Event::worked, .id = id, .seconds = watch.lap(), .launch = known.number});
  known.settled.push_back(id.problem);
  return true;
}

}  // namespace teamtune
