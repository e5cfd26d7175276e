#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <chrono>
#include <filesystem>
#include <limits>
#include <teamtune/detail/apply.hpp>
#include <teamtune/online.hpp>
#include <teamtune/online_search.hpp>
#include <teamtune/table.hpp>
#include <teamtune/text.hpp>

#include "journal/environment.hpp"
#include "kinds/team/resolve.hpp"
#include "kinds/team/space.hpp"
#include "platform/build_facts.hpp"
#include "platform/host.hpp"

namespace teamtune {

class OnlineTuner::State {
 public:
  State(std::string name, Settings problem, OnlineOptions options)
      : workload_({.name = std::move(name), .run = {}, .config_axes = policy_axes()}),
        problem_(std::move(problem)),
        options_(std::move(options)) {
    if (options_.table.empty()) options_.table = environment("TEAMTUNE_TABLE");
    if (std::filesystem::is_directory(options_.table)) options_.table += "/table.json";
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

  void run(const LaunchFactory& factory) {
    if (!settled && !search_) begin(factory);
    if (settled) return launch_winner(factory);

    double seconds = time_candidate(factory, space_[search_->next().value_or(0)].config);
    options_.ranks.maximum(&seconds, 1);
    search_->tell(seconds < std::numeric_limits<double>::max() ? std::optional(seconds) : std::nullopt);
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

  void begin(const LaunchFactory& factory) {
    const Setup setup{.workload = &workload_, .problem = problem_, .replaced = narrowed_, .use = {}};
    space_ = team_space(setup, factory, backend());
    if (!agree_on_space()) {
      warn("the ranks have different configs to choose from, so the default is kept");
      settled = true;
      return;
    }

    // Rank 0's table holds for all.
    std::array<double, 2> known{};
    if (options_.ranks.rank == 0 && std::filesystem::exists(options_.table)) {
      const Table saved(options_.table, this_device());
      const Choice& choice = saved.find(workload_.name(), problem_);
      const auto found = std::ranges::find(space_, choice.config, &Candidate::config);
      if (found != space_.end() && found->skip_reason.empty())
        known = {static_cast<double>(found - space_.begin()), choice.match == Match::exact ? 1.0 : 0.0};
    }
    options_.ranks.maximum(known.data(), known.size());
    const Settings& start = space_[static_cast<std::size_t>(known[0])].config;
    if (known[1] > 0) {
      config = start;
      settled = true;
      return;
    }
    search_.emplace(space_, std::vector{space_.front().config, start}, team_roles(backend()));
    if (!search_->next()) settle();
  }

  BoundLaunch bind(const LaunchFactory& factory, const Settings& values) const {
    return {factory, values, workload_.name()};
  }

  // Kokkos throws before it launches, so falling back on the default still runs the kernel once.
  double time_candidate(const LaunchFactory& factory, const Settings& candidate) const {
    std::optional<BoundLaunch> launch;
    try {
      launch.emplace(bind(factory, candidate));
    } catch (const Skip&) {
      bind(factory, workload_.default_config())();
      return std::numeric_limits<double>::max();
    }
    fence();
    const auto start = std::chrono::steady_clock::now();
    if (!launch->try_launch()) {
      bind(factory, workload_.default_config())();
      return std::numeric_limits<double>::max();
    }
    fence();
    return std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
  }

  void launch_winner(const LaunchFactory& factory) const {
    std::optional<BoundLaunch> launch;
    try {
      launch.emplace(bind(factory, config));
    } catch (const Skip&) {
      launch.emplace(bind(factory, workload_.default_config()));
    }
    (*launch)();
  }

  void settle() {
    settled = true;
    Settings facts = build_facts(backend());
    facts.update(environment_facts(false));
    facts.update({{"mpi", "any"}, {"cache", "warm"}, {"sampling", "online"}});
    auto entry = make_entry({.id = digest(facts.key()), .facts = facts, .warnings = {}}, search_->record());
    search_.reset();
    if (!entry) return;
    config = entry->best.config;
    entry->id = {.machine = entry->machine.id, .workload = workload_.name(), .problem = problem_};
    try {
      if (options_.ranks.rank == 0 && !options_.table.empty()) add_unverified_entry(options_.table, *entry);
    } catch (const std::exception& error) {
      warn(fmt::format("the winner is not saved: {}", error.what()));
    }
  }

  void warn(const std::string& text) const {
    if (options_.ranks.rank == 0) fmt::print(stderr, "teamtune: warning: {}: {}\n", workload_.name(), text);
  }

  Workload workload_;
  Settings problem_;
  OnlineOptions options_;
  std::vector<Axis> narrowed_;
  Space space_;
  std::optional<OnlineSearch> search_;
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
