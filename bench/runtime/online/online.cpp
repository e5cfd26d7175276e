#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <filesystem>
#include <limits>
#include <teamtune/detail/apply.hpp>
#include <teamtune/online.hpp>

#include "journal/environment.hpp"
#include "launch/team/resolve.hpp"
#include "launch/team/space.hpp"
#include "measure/online_search.hpp"
#include "platform/build_facts.hpp"
#include "platform/clock.hpp"
#include "platform/host.hpp"
#include "runtime/online/needed_scratch.hpp"
#include "runtime/online/online_progress.hpp"
#include "runtime/online/online_start.hpp"
#include "support/text.hpp"
#include "support/warn.hpp"
#include "table/table.hpp"

namespace teamtune {
namespace {

Machine online_machine() {
  Settings facts = build_facts(backend());
  facts.update(environment_facts(false));
  facts.update({{"mpi", "any"}, {"cache", "warm"}, {"sampling", "online"}});
  return {.id = digest(facts.key()), .facts = facts, .warnings = {}};
}

}  // namespace

class OnlineTuner::State {
 public:
  State(std::string name, Settings problem, OnlineOptions options)
      : workload_({.name = std::move(name), .run = {}, .config_axes = policy_axes()}),
        problem_(std::move(problem)),
        options_(std::move(options)) {
    if (options_.table.empty()) options_.table = environment("TEAMTUNE_TABLE");
    options_.table = table_in(options_.table);
    for (const auto& [axis, values] : options_.axes) {
      if (values.empty()) throw InputError(fmt::format("axis {} has no values", axis));
      const std::vector<Axis> built_in = policy_axes();
      const Axis* policy = find_axis(built_in, axis);
      if (policy != nullptr) {
        for (const Value& value : values) parse_axis_values(*policy, value.text());
      }
      // AUTO stays the default, since a size that suits one back end may be illegal on another.
      if (policy != nullptr && policy->kind == AxisKind::size_or_auto) {
        narrowed_.push_back({.name = axis, .values = values});
      } else {
        workload_.option(axis, values);
      }
    }
    config = workload_.default_config();
  }

  void run(const LaunchFactory& given) {
    if (!settled && !search_) begin(given);
    const LaunchFactory adapted = needs_scratch_ ? with_needed_scratch(given) : LaunchFactory();
    const LaunchFactory& factory = needs_scratch_ ? adapted : given;
    if (settled) return launch_winner(factory);

    const std::size_t index = search_->next().value_or(0);
    double seconds = time_candidate(factory, space_[index].config);
    options_.ranks.maximum(&seconds, 1);
    const OnlineLaunch launch{.config = index, .seconds = seconds < std::numeric_limits<double>::max() ? seconds : -1};
    // A process's first launch is cold. Its time is saved only in case no other follows.
    const bool is_cold = std::exchange(is_cold_, false);
    is_cold ? progress_.launches.push_back(launch) : tell(launch);
    if (options_.ranks.rank == 0) note_progress(identity_, progress_, legal_configs());
    if (is_cold) progress_.launches.pop_back();
    if (!search_->next()) settle();
  }

  bool settled = false;
  Settings config;

 private:
  bool same_on_all_ranks(double value) const {
    std::array bounds{value, -value};
    options_.ranks.maximum(bounds.data(), bounds.size());
    return bounds[0] == -bounds[1];
  }

  // Keeps the configs that are legal on every rank. False when the ranks have different configs.
  bool agree_on_space() {
    std::string keys;
    std::vector<double> skipped;
    for (const Candidate& candidate : space_) {
      keys += candidate.config.key();
      skipped.push_back(candidate.skip_reason.empty() ? 0 : 1);
    }
    if (!same_on_all_ranks(static_cast<double>(std::hash<std::string>{}(keys) >> 16U))) return false;
    options_.ranks.maximum(skipped.data(), static_cast<int>(skipped.size()));
    for (std::size_t i = 0; i < space_.size(); ++i) {
      if (skipped[i] > 0) space_[i].skip_reason = "illegal on some rank";
    }
    // The search places AUTO by what it resolved to, and must do so alike everywhere.
    std::vector<double> team_sizes(space_.size());
    std::ranges::transform(space_, team_sizes.begin(), [](const Candidate& candidate) {
      return candidate.facts.number_or("resolved_team_size", 0);
    });
    options_.ranks.maximum(team_sizes.data(), static_cast<int>(team_sizes.size()));
    for (std::size_t i = 0; i < space_.size(); ++i) space_[i].facts.set("resolved_team_size", team_sizes[i]);
    return true;
  }

  std::size_t legal_configs() const { return std::ranges::count(space_, "", &Candidate::skip_reason); }

  void make_space(const LaunchFactory& factory) {
    const Setup setup{.workload = &workload_, .problem = problem_, .replaced = narrowed_, .use = {}};
    space_ = team_space(
        setup,
        [&](const Config& each) {
          Launch launch = factory(each);
          needs_scratch_ = needs_scratch_ || asks_for_scratch(launch);
          return launch;
        },
        backend());
    needs_scratch_ =
        needs_scratch_ && std::ranges::none_of(options_.axes, [](const auto& axis) { return axis.first == "scratch"; });
    if (!needs_scratch_) return;
    warn(
        "its launch has scratch, but at no stated level; say which in OnlineOptions::axes, as {\"scratch\", "
        "{\"level0\"}}");
    workload_.option("scratch", needed_scratch_levels(factory, workload_.default_config()));
    config = workload_.default_config();
    space_ = team_space(setup, with_needed_scratch(factory), backend());
  }

  void begin(const LaunchFactory& factory) {
    make_space(factory);
    if (!agree_on_space()) {
      warn("the ranks have different configs to choose from, so the default is kept");
      settled = true;
      return;
    }
    identity_ = {.table = options_.table,
                 .name = ProblemId{.machine = {}, .workload = workload_.name(), .problem = problem_}.text(),
                 .machine = online_machine().id};
    // Rank 0's files hold for all.
    OnlineStart start;
    if (options_.ranks.rank == 0) start = find_start(identity_, workload_.name(), problem_, space_);
    share_start(start, options_.ranks);
    if (start.is_settled) {
      config = space_[start.progress.start].config;
      settled = true;
      return;
    }
    progress_ = {.space = start.progress.space, .start = start.progress.start};
    is_cold_ = start.is_from_file;
    search_.emplace(space_, std::vector{space_.front().config, space_[progress_.start].config}, team_roles(backend()));
    for (const OnlineLaunch& launch : start.progress.launches) {
      if (search_->next() != launch.config) break;
      tell(launch);
    }
    if (!search_->next()) settle();
  }

  void tell(const OnlineLaunch& launch) {
    progress_.launches.push_back(launch);
    search_->tell(launch.seconds < 0 ? std::nullopt : std::optional(launch.seconds));
  }

  std::optional<BoundLaunch> bind_if_legal(const LaunchFactory& factory, const Settings& values) const {
    try {
      return BoundLaunch(factory, values, workload_.name());
    } catch (const Skip&) {
      return std::nullopt;
    }
  }

  bool launch_default(const LaunchFactory& factory) const {
    return BoundLaunch(factory, workload_.default_config(), workload_.name())();
  }

  // Kokkos throws before it launches, so falling back on the default still runs the kernel once.
  double time_candidate(const LaunchFactory& factory, const Settings& candidate) const {
    if (const auto launch = bind_if_legal(factory, candidate)) {
      fence();
      Stopwatch watch;
      if ((*launch)(OnError::warn)) {
        fence();
        return watch.lap();
      }
    }
    launch_default(factory);
    return std::numeric_limits<double>::max();
  }

  void launch_winner(const LaunchFactory& factory) const {
    const auto launch = bind_if_legal(factory, config);
    launch ? (*launch)() : launch_default(factory);
  }

  void settle() {
    settled = true;
    auto entry = make_entry(online_machine(), search_->record());
    search_.reset();
    if (entry) config = entry->best.config;
    if (options_.ranks.rank != 0) return;
    try {
      if (entry && !options_.table.empty()) {
        entry->id = {.machine = entry->machine.id, .workload = workload_.name(), .problem = problem_};
        add_unverified_entry(options_.table, *entry);
      }
      end_progress(identity_, true);
    } catch (const std::exception& error) {
      warn(fmt::format("the winner is not saved: {}", error.what()));
      end_progress(identity_, false);
    }
  }

  void warn(const std::string& text) const {
    if (options_.ranks.rank == 0) warn_once(fmt::format("{}: {}", workload_.name(), text));
  }

  Workload workload_;
  Settings problem_;
  OnlineOptions options_;
  std::vector<Axis> narrowed_;
  Space space_;
  std::optional<OnlineSearch> search_;
  OnlineProblem identity_;
  OnlineProgress progress_;
  bool needs_scratch_ = false;
  bool is_cold_ = false;
};

OnlineTuner::OnlineTuner(std::string workload, Settings problem, OnlineOptions options)
    : state_(std::make_unique<State>(std::move(workload), std::move(problem), std::move(options))) {}
OnlineTuner::OnlineTuner(OnlineTuner&& other) noexcept = default;
OnlineTuner& OnlineTuner::operator=(OnlineTuner&& other) noexcept = default;
OnlineTuner::~OnlineTuner() = default;

void OnlineTuner::run(const LaunchFactory& factory) { state_->run(factory); }

bool OnlineTuner::settled() const { return state_->settled; }

const Settings& OnlineTuner::config() const { return state_->config; }

}  // namespace teamtune
