#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <teamtune/detail/online.hpp>

#include "launch/team/resolve.hpp"
#include "launch/team/space.hpp"
#include "measure/loop.hpp"
#include "platform/host.hpp"
#include "platform/runtime.hpp"
#include "runtime/online/agreed.hpp"
#include "runtime/online/needed_scratch.hpp"
#include "runtime/online/online_launch.hpp"
#include "runtime/online/online_table.hpp"
#include "support/warn.hpp"

namespace teamtune::detail {

class Online::State {
 public:
  State(std::string name, Settings problem, OnlineOptions options)
      : workload_({.name = std::move(name), .run = {}, .config_axes = policy_axes(), .kind = &team_kind()}),
        setup_{.workload = &workload_, .problem = std::move(problem), .replaced = {}, .use = {}},
        options_(std::move(options)) {
    if (options_.table.empty()) options_.table = environment("TEAMTUNE_TABLE");
    options_.table = table_in(options_.table);
    for (const auto& [axis, values] : options_.axes) add_axis(axis, values);
    config = workload_.default_config();
  }
  State(const State&) = delete;
  State& operator=(const State&) = delete;
  // Its winner has passed on every launch that the program has had.
  ~State() { save(); }

  void run(const LaunchFactory& given, const void* frame) {
    if (!settled && space_.empty()) begin(given);
    const LaunchFactory adapted = needs_scratch_ ? with_needed_scratch(given) : LaunchFactory();
    const LaunchFactory& factory = needs_scratch_ ? adapted : given;
    if (settled) return launch_winner(factory);
    OnlineLaunch launch(setup_, factory, options_.ranks, far_views_, frame);
    if (!launch.obstacle().empty()) return pass_over(launch.obstacle());
    try {
      launch.try_configs([&](Experiment& kernel) { entry_ ? check(kernel, launch) : search(kernel); });
    } catch (const LeftAlone& reason) {
      keep_default(reason.what());
    }
  }

  bool settled = false;
  Settings config;

 private:
  void add_axis(const std::string& axis, const std::vector<Value>& values) {
    if (values.empty()) throw InputError(fmt::format("axis {} has no values", axis));
    const std::vector<Axis> built_in = policy_axes();
    const Axis* policy = find_axis(built_in, axis);
    if (policy != nullptr) {
      for (const Value& value : values) parse_axis_values(*policy, value.text());
    }
    // AUTO stays the default, since a size that suits one back end may be illegal on another.
    if (policy != nullptr && policy->kind == AxisKind::size_or_auto) {
      setup_.replaced.push_back({.name = axis, .values = values});
      options_.any_team_shape = true;
    } else {
      workload_.option(axis, values);
    }
  }

  void make_space(const LaunchFactory& factory) {
    const auto noting_scratch = [&](const Config& each) {
      Launch launch = factory(each);
      needs_scratch_ = needs_scratch_ || asks_for_scratch(launch);
      return launch;
    };
    space_ = team_space(setup_, noting_scratch, backend());
    needs_scratch_ =
        needs_scratch_ && std::ranges::none_of(options_.axes, [](const auto& axis) { return axis.first == "scratch"; });
    if (!needs_scratch_) return;
    warn(
        "its launch has scratch, but at no stated level; say which in OnlineOptions::axes, as {\"scratch\", "
        "{\"level0\"}}");
    workload_.option("scratch", needed_scratch_levels(factory, workload_.default_config()));
    config = workload_.default_config();
    space_ = team_space(setup_, with_needed_scratch(factory), backend());
  }

  // Returns whether it has closed any.
  bool close_team_shapes(const LaunchFactory& factory) {
    Launch own = factory(Config(config, std::nullopt));
    auto& teams = std::get<Teams>(own.parts().policy);
    teams.is_any_shape_right = options_.any_team_shape || teams.league.per_thread;
    bool has_closed = false;
    for (Candidate& candidate : space_) {
      if (!candidate.skip_reason.empty() ||
          kind_of(own).departure(candidate.config, own, backend()).needs == Opening::none)
        continue;
      candidate.skip_reason = "its team shape is not open";
      has_closed = true;
    }
    return has_closed;
  }

  void begin(const LaunchFactory& factory) {
    make_space(factory);
    const bool has_closed = close_team_shapes(factory);
    if (!agree_on_space(space_, options_.ranks)) return keep_default("the ranks have different configs to choose from");
    if (std::ranges::count(space_, "", &Candidate::skip_reason) == 1 && on_any_rank(options_.ranks, has_closed))
      return keep_default(
          "its team shape is not open; if it is right for every one, set OnlineOptions::any_team_shape");
    // Rank 0's table holds for all.
    const OnlineStart start = options_.ranks.rank == 0 ? find_start(options_.table, id(), space_) : OnlineStart();
    std::array shared{static_cast<double>(start.config), start.is_settled ? 1.0 : 0.0};
    options_.ranks.maximum(shared.data(), shared.size());
    start_ = space_[static_cast<std::size_t>(shared[0])].config;
    settled = shared[1] > 0;
    if (settled) config = start_;
  }

  void search(Experiment& kernel) {
    Space space = kernel.space();
    for (Candidate& candidate : space) {
      const auto known = std::ranges::find(space_, candidate.config, &Candidate::config);
      if (known == space_.end() || !known->skip_reason.empty()) candidate.skip_reason = "it is not on offer";
    }
    if (!agree_on_space(space, options_.ranks)) return keep_default("the ranks have different configs to choose from");
    // Every launch spent on a loser holds the program up, so the confirmation is a small one.
    Effort effort = Effort().for_search();
    effort.finalists = 3;
    effort.min_rounds = effort.max_rounds = 10;
    const Roles roles = team_roles(backend());
    const auto make_search = [&](const Space& legal) {
      return until_stalled(guided_search(legal, {legal.front().config, start_}, 1, roles), legal);
    };
    MemoryLedger ledger(space.front().config, roles);
    search_then_confirm(kernel, space, {.effort = effort, .seed = 1, .make_search = make_search}, ledger);
    entry_ = make_entry(online_machine(), ledger.record());
    if (!entry_ || !entry_->default_seconds) return keep_default("its default does not repeat");
    entry_->id = id();
    checked_launches_ = 1;
    if (entry_->best.config == entry_->default_config) settle();
  }

  void check(Experiment& kernel, OnlineLaunch& launch) {
    constexpr int launches_to_check = 8;
    std::string fault;
    try {
      const auto trial = kernel.prepare(entry_->best.config);
      trial->poison();
      trial->run(1);
      fault = trial->check();
      if (fault.empty() && on_any_rank(options_.ranks, !launch.is_beyond_doubt()))
        fault = "a number is past its tolerance";
    } catch (const Skip& skip) {
      fault = skip.what();
    }
    if (!fault.empty())
      return keep_default(fmt::format("{} failed on a later launch: {}", entry_->best.config.text(), fault));
    if (++checked_launches_ == launches_to_check) settle();
  }

  // A first launch sets up static variables, and shows which other Views must be saved.
  void pass_over(const std::string& obstacle) {
    constexpr int most_obstacles = 10;
    if (++obstacles_ == most_obstacles) keep_default(obstacle);
  }

  void keep_default(const std::string& reason) {
    warn(reason + "; the default is kept");
    entry_.reset();
    settled = true;
  }

  void settle() {
    settled = true;
    config = entry_->best.config;
    save();
  }

  void save() {
    const std::optional<Entry> entry = std::exchange(entry_, std::nullopt);
    try {
      if (entry && options_.ranks.rank == 0 && !options_.table.empty())
        save_winner(options_.table, *entry, checked_launches_);
    } catch (const std::exception& error) {
      warn(fmt::format("the winner is not saved: {}", error.what()));
    }
  }

  void launch_winner(const LaunchFactory& factory) const {
    std::optional<BoundLaunch> launch;
    try {
      launch.emplace(factory, config, workload_.name());
    } catch (const Skip&) {
      launch.emplace(factory, workload_.default_config(), workload_.name());
    }
    (*launch)();
  }

  ProblemId id() const {
    return {.machine = online_machine().id, .workload = workload_.name(), .problem = setup_.problem};
  }

  void warn(const std::string& text) const {
    if (options_.ranks.rank == 0) warn_once(fmt::format("{}: {}", workload_.name(), text), Speakers::first_ranks);
  }

  Workload workload_;
  Setup setup_;
  OnlineOptions options_;
  Space space_;
  Settings start_;
  bool needs_scratch_ = false;
  FarViews far_views_;
  int obstacles_ = 0;
  /// From the end of the search until it is saved.
  std::optional<Entry> entry_;
  int checked_launches_ = 0;
};

Online::Online(std::string workload, Settings problem, OnlineOptions options)
    : state_(std::make_unique<State>(std::move(workload), std::move(problem), std::move(options))) {}
Online::Online(Online&& other) noexcept = default;
Online& Online::operator=(Online&& other) noexcept = default;
Online::~Online() = default;

// Its frame lies between the program's variables and ours.
[[gnu::noinline]] void Online::run(const LaunchFactory& factory) { state_->run(factory, __builtin_frame_address(0)); }
bool Online::settled() const { return state_->settled; }
const Settings& Online::config() const { return state_->config; }

}  // namespace teamtune::detail
