#include "supervisor/hooks.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <teamtune/errors.hpp>
#include <teamtune/escape.hpp>
#include <teamtune/table.hpp>
#include <teamtune/text.hpp>

#include "journal/roles.hpp"
#include "kinds/hooks/entries.hpp"
#include "kinds/hooks/leaders.hpp"
#include "measure/contest.hpp"
#include "output/folder.hpp"
#include "plan/site_plan.hpp"
#include "platform/back_ends.hpp"
#include "platform/tools.hpp"
#include "profile/gathered.hpp"
#include "supervisor/command.hpp"
#include "worker/assignment.hpp"
#include "worker/conditions.hpp"

namespace teamtune {
namespace {

// A folder's search is done once, since the verdict on the whole program is about its answers.
constexpr const char* hook_request = "hooks";
constexpr double least_share_of_kernel_time = 0.005;
constexpr std::size_t most_hooked_kernels = 64;
constexpr std::size_t rounds_both_ways = 6;

struct Wanted {
  hooks::Kernel kernel;
  ProblemId id;
  /// Its own config and its best answer, as fresh runs timed them.
  Confirmation both_ways{};
};

class HookTuning {
 public:
  HookTuning(const Request& request, const SiteRuns& sites, JournalWriter& journal)
      : request_(request),
        program_(request, sites),
        command_(program_.command()),
        sites_(sites.labels),
        end_(sites.end),
        journal_(journal) {}

  HookResult run() {
    if (const std::string tool = own_tool_of(command_); !tool.empty())
      return {.why_none = fmt::format("{} loads a Kokkos tool, which leaves no place for teamtune's", tool)};
    Transcript transcript;
    const Gathered probe = program_.count(program_.answering({}), &transcript);
    if (probe.fact(tally::kokkos_fact).empty()) return {.why_none = "it did not start a Kokkos that loads tools"};
    if (probe.fact(tally::hooks_fact).empty())
      return {.why_none = "its Kokkos has no tuning hooks, which -DKokkos_ENABLE_TUNING=ON adds"};
    choose_kernels(probe);
    if (wanted_.empty()) {
      result_.why_none = result_.notes.empty()
                             ? "it repeats no AUTO team policy or untiled MDRange policy that takes notable time"
                             : result_.notes.front();
      return result_;
    }
    program_.require_matches(transcript);
    if (!search()) {
      result_.notes.emplace_back("the budget ended the search through the hooks; the same command goes on with it");
      return result_;
    }
    result_.has_searched = true;
    keep_kernels_that_gain();
    if (wanted_.empty()) return result_;
    if (!is_program_faster()) {
      result_.notes.emplace_back(
          "no answer to the hooks is kept, as the whole program was not shown to be right and faster");
      return result_;
    }
    for (const Wanted& wanted : wanted_) {
      if (record_of(wanted).confirmation.empty()) journal_.confirmation(wanted.id, wanted.both_ways);
      result_.records.push_back(&record_of(wanted));
    }
    return result_;
  }

 private:
  void describe_machine(const Gathered& probe) {
    Settings facts = program_facts(request_, command_, tuned_in_hooks);
    for (const char* fact : {tally::backend_fact, tally::kokkos_fact, tally::gpu_fact}) {
      if (!probe.fact(fact).empty()) facts.set(fact, probe.fact(fact));
    }
    threads_ = static_cast<int>(parse_number(probe.fact(tally::threads_fact)).value_or(1));
    facts.update({{"threads", threads_}, {hooks::program_fact, program_name(command_)}});
    machine_ = {.id = digest(facts.key()), .facts = facts, .warnings = {}};
    require_same_machine(journal_.state(), machine_, request_.out);
    journal_.machine(machine_);
  }

  void choose_kernels(const Gathered& probe) {
    const std::vector<Spent> kernels = probe.kernels();
    double all_seconds = 0;
    for (const Spent& kernel : kernels) all_seconds += kernel.seconds;
    for (const Spent& kernel : kernels) {
      const auto hooked = probe.rows_named(kernel.kokkos_name, tally::Kind::hooked);
      const bool is_unanswerable = !probe.rows_named(kernel.kokkos_name, tally::Kind::unanswerable).empty();
      if (hooked.empty() && !is_unanswerable) continue;
      result_.names.push_back(kernel.name);
      const bool is_notable = !request_.workloads.empty() || kernel.seconds >= least_share_of_kernel_time * all_seconds;
      if (!is_notable || !wants_site(request_, kernel.name) || std::ranges::count(sites_, kernel.name) > 0) continue;
      if (is_unanswerable && !kernel.name.starts_with("Kokkos::")) {
        result_.notes.push_back(fmt::format(
            hooked.empty()
                ? fmt::runtime("the hooks cannot tune '{}', since Kokkos miscounts the tiles of an MDRange other than "
                               "a GPU's parallel_for")
                : fmt::runtime("the hooks cannot tune '{}', which is the label of different kinds of launch"),
            kernel.name));
      }
      if (is_unanswerable || kernel.count < 2 || wanted_.size() == most_hooked_kernels) continue;
      if (wanted_.empty()) describe_machine(probe);
      add_wanted(kernel.name, {.name = kernel.kokkos_name,
                               .rank = static_cast<int>(hooked.front().first),
                               .back_end = std::string(back_end_names.at(hooked.front().second))});
    }
  }

  void add_wanted(const std::string& name, const hooks::Kernel& kernel) {
    const ProblemId id{.machine = machine_.id, .workload = name, .problem = hooks::problem_of(kernel)};
    journal_.problem(id, hooks::own_config(kernel), {}, std::nullopt, hooks::roles_of(kernel));
    wanted_.push_back({.kernel = kernel, .id = id});
  }

  const ProblemRecord& record_of(const Wanted& wanted) const { return *journal_.state().find(wanted.id); }

  bool search() {
    hooks::SearchPlan plan{.journal = std::filesystem::absolute(journal_file(request_.out)),
                           .request = hook_request,
                           .seed = request_.seed,
                           .threads = threads_,
                           .problems = {}};
    for (const Wanted& wanted : wanted_) plan.problems.emplace_back(wanted.kernel.key(), wanted.id);
    return program_.search(plan, journal_);
  }

  std::vector<hooks::Answer> answers() const {
    std::vector<hooks::Answer> all;
    all.reserve(wanted_.size());
    for (const Wanted& wanted : wanted_) {
      all.push_back({.key = wanted.kernel.key(),
                     .gpu = machine_.facts.text_or("gpu", ""),
                     .fractions = wanted.both_ways.back().facts.at(hooks::answer_fact).text()});
    }
    std::ranges::sort(all, {}, &hooks::Answer::key);
    return all;
  }

  bool is_program_faster() {
    const Settings without{{"answers", "none"}};
    const Settings with{{"answers", digest(hooks::pack(answers()))}};
    const ProblemId id{.machine = machine_.id,
                       .workload = program_name(command_),
                       .problem = {{command_axis_name, printable(shell_text(command_))}}};
    const auto invocation = [&](const Settings& config) {
      if (config != with && config != without) throw Skip("these answers are no longer the search's");
      return Invocation{.command = command_,
                        .variables = config == with ? program_.answering(answers()) : program_.untouched()};
    };
    CommandExperiment experiment({{.config = without}, {.config = with}}, invocation, judgement_of(request_));
    TuningPlan plan{.effort = {}, .request = hook_request, .make_search = [&](const Space& space) {
                      return random_search(space, {without}, request_.seed);
                    }};
    plan.roles = [](const Space& /*space*/) { return Roles{.kind = "command"}; };
    plan.cpp = [&](const Measurement& finalist) {
      CommandLine line = command_;
      if (finalist.config == with) line.insert(line.begin(), {"teamtune", "run", request_.out, "--"});
      return printable(shell_text(line));
    };
    fmt::print(stderr, "teamtune: running the whole program with the answers and without, in turns\n");
    tune_runs(experiment, id, plan, request_, end_, journal_);
    result_.records.push_back(journal_.state().find(id));
    const auto entry = make_entry(journal_.state(), *result_.records.back());
    return entry && entry->best.config == with;
  }

  // Without the longest launch, which is usually the one that loads the kernel.
  static double launch_seconds(const Gathered& counted, const hooks::Kernel& kernel) {
    const std::vector<Spent> kernels = counted.kernels();
    const auto found = std::ranges::find(kernels, kernel.name, &Spent::kokkos_name);
    if (found == kernels.end() || found->count < 2) return 0;
    return std::max(found->least, (found->seconds - found->most) / static_cast<double>(found->count - 1));
  }

  // Empty when the search found nothing faster than its own policy.
  Confirmation finalists_of(const Wanted& wanted) const {
    const auto leaders = hooks::leaders_of(record_of(wanted));
    const Settings own = hooks::own_config(wanted.kernel);
    if (leaders.empty() || leaders.front()->config == own) return {};
    const Settings& best = leaders.front()->config;
    return {{.config = own, .facts = {{own_processes_fact, "yes"}}},
            {.config = best,
             .facts = {{hooks::answer_fact, hooks::to_text(hooks::fractions_of(wanted.kernel, best))},
                       {hooks::kokkos_name_fact, wanted.kernel.name},
                       {own_processes_fact, "yes"},
                       {verified_fact, "no"}}}};
  }

  void time_kernels_both_ways() {
    fmt::print(stderr, "teamtune: timing the kernels with their answers and without, in turns\n");
    for (std::size_t turn = 0; turn < 2 * rounds_both_ways; ++turn) {
      const std::size_t way = (turn + (turn / 2)) % 2;
      const Gathered counted = program_.count(way == 0 ? program_.untouched() : program_.answering(answers()));
      for (Wanted& wanted : wanted_) wanted.both_ways.at(way).seconds.push_back(launch_seconds(counted, wanted.kernel));
    }
  }

  // The search has picked its winners from the same few launches that timed them, so fresh runs have to bear them out.
  void keep_kernels_that_gain() {
    const auto drop = [&](const auto& is_no_gain) {
      std::erase_if(wanted_, [&](const Wanted& wanted) {
        if (!is_no_gain(wanted)) return false;
        result_.notes.push_back(
            fmt::format("'{}' keeps its own policy: no answer to the hooks was shown to beat it; configs: {}",
                        wanted.id.workload, status_counts(record_of(wanted))));
        return true;
      });
    };
    const bool is_settled =
        std::ranges::any_of(wanted_, [&](const Wanted& wanted) { return !record_of(wanted).confirmation.empty(); });
    for (Wanted& wanted : wanted_)
      wanted.both_ways = is_settled ? record_of(wanted).confirmation : finalists_of(wanted);
    drop([](const Wanted& wanted) { return wanted.both_ways.empty(); });
    if (is_settled || wanted_.empty()) return;
    time_kernels_both_ways();
    drop([](const Wanted& wanted) { return !Contest(wanted.both_ways).really_beats(1, 0); });
  }

  const Request& request_;
  HookedProgram program_;
  const CommandLine& command_;
  const std::vector<std::string>& sites_;
  double end_;
  JournalWriter& journal_;
  Machine machine_;
  int threads_ = 1;
  std::vector<Wanted> wanted_;
  HookResult result_;
};

}  // namespace

HookResult tune_through_hooks(const Request& request, const SiteRuns& sites, JournalWriter& journal) {
  if (!sites.labels.empty()) write_outputs(request.out, journal.state());
  return HookTuning(request, sites, journal).run();
}

}  // namespace teamtune
