// How often `history show` finds a step where there is none, and how well it places one that is there. A history is
// the launches of one unchanged program, one a commit, in random order.

#include <fmt/format.h>

#include <cmath>

#include "common.hpp"
#include "compare/launch_files.hpp"
#include "history/timeline.hpp"

namespace teamtune::benchmarks {
namespace {

constexpr int histories = 2000;

// Those whose launches have a standard deviation of under 6%.
std::vector<std::size_t> quiet_rows(const std::vector<LaunchResults>& launches) {
  std::vector<std::size_t> quiet;
  for (std::size_t row = 0; row < launches.front().observations.size(); ++row) {
    std::vector<double> logs;
    logs.reserve(launches.size());
    for (const LaunchResults& launch : launches) logs.push_back(std::log(launch.observations.at(row).seconds));
    if (variance_of(logs) < 0.06 * 0.06) quiet.push_back(row);
  }
  return quiet;
}

class Trials {
 public:
  Trials(std::vector<LaunchResults> launches, std::size_t commits)
      : launches_(std::move(launches)), quiet_(quiet_rows(launches_)), commits_(commits) {}

  void run() {
    std::array<int, 4> counts{};
    for (int trial = 0; trial < histories; ++trial) {
      counts[0] += changes_with([](std::size_t, std::size_t) { return 1; }).empty() ? 0 : 1;
      if (quiet_.empty()) continue;
      const std::size_t row = quiet_[random_() % quiet_.size()];
      const std::size_t first = 3 + (random_() % (commits_ - 5));
      const auto is_placed = [&](const TrackChange& found) {
        return found.track == row && found.change.ratio.value > 1 && found.commit + 1 >= first &&
               found.commit <= first + 1;
      };
      const auto with_step = [&](std::size_t commit, std::size_t other) {
        return other == row && commit >= first ? 1.1 : 1;
      };
      counts[1] += std::ranges::any_of(changes_with(with_step), is_placed) ? 1 : 0;
      const auto with_step_in_all = [&](std::size_t commit, std::size_t) { return commit >= first ? 1.1 : 1; };
      counts[2] += std::ranges::any_of(changes_with(with_step_in_all), is_placed) ? 1 : 0;
      const auto with_drift = [&](std::size_t commit, std::size_t other) {
        return std::pow(1.02, other == row ? 10 * commit / (commits_ - 1) : 0);
      };
      counts[3] += std::ranges::count(changes_with(with_drift), row, &TrackChange::track) > 0 ? 1 : 0;
    }
    fmt::print("{:>7}{:>11}", commits_, commits_ > launches_.size() ? "drawn" : "shuffled");
    for (const int count : counts) fmt::print("{:>13.2f}%", 100.0 * count / histories);
    fmt::print("\n");
  }

 private:
  // A history that is longer than the launches draws each commit's from all of them.
  std::vector<TrackChange> changes_with(const std::function<double(std::size_t commit, std::size_t row)>& factor) {
    std::ranges::shuffle(launches_, random_);
    OrderedLaunches ordered;
    for (std::size_t commit = 0; commit < commits_; ++commit) {
      LaunchResults launch = launches_[commits_ > launches_.size() ? random_() % launches_.size() : commit];
      for (std::size_t row = 0; row < launch.observations.size(); ++row)
        launch.observations[row].seconds *= factor(commit, row);
      ordered.commits.push_back({.name = std::to_string(commit)});
      ordered.launches.push_back({{.commit = {}, .machine_name = {}, .added = {}, .results = std::move(launch)}});
    }
    return make_timeline(std::move(ordered), name_filter(""), 0.05, 0).changes;
  }

  std::vector<LaunchResults> launches_;
  std::vector<std::size_t> quiet_;
  std::size_t commits_;
  std::mt19937_64 random_{1};
};

}  // namespace
}  // namespace teamtune::benchmarks

int main(int argc, char** argv) {
  using namespace teamtune;
  return benchmarks::report_errors([&] {
    if (argc < 2 || benchmarks::has_flag(argc, argv)) throw std::runtime_error("usage: history_calibration LAUNCH...");
    std::vector<LaunchResults> launches;
    for (const auto& file : find_launch_files({argv + 1, argv + argc}).files)
      launches.push_back(read_launch(file, Metric::real_time));
    fmt::print("{} of {} benchmarks are quiet\n{:>7}{:>11}{:>14}{:>14}{:>14}{:>14}\n",
               benchmarks::quiet_rows(launches).size(), launches.front().observations.size(), "commits", "launches",
               "false", "one placed", "all placed", "drift found");
    for (const std::size_t commits : {11U, 20U, 50U}) benchmarks::Trials(launches, commits).run();
  });
}
