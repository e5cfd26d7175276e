#pragma once

#include <condition_variable>
#include <cstddef>
#include <memory>
#include <mutex>
#include <optional>
#include <thread>
#include <vector>

#include "measure/loop.hpp"

namespace teamtune {

/// `tune`'s search and confirmation turned inside out, for a caller who makes the launches one at a time.
/// Given the same times it asks for the same configs, so ranks that share their times stay in step.
/// The search runs on a thread of its own, in strict turns with the caller: it is asleep during every launch.
class OnlineSearch final : private Experiment {
 public:
  OnlineSearch(Space space, const std::vector<Settings>& starts, const std::optional<Roles>& roles = std::nullopt);
  OnlineSearch(const OnlineSearch&) = delete;
  OnlineSearch& operator=(const OnlineSearch&) = delete;
  ~OnlineSearch() override;

  /// The index of the config that the next launch should use; none once the search is over.
  std::optional<std::size_t> next() const { return wanted_; }
  /// How long that launch took; none when it could not run.
  void tell(std::optional<double> seconds);
  /// Once the search is over. Its confirmation is empty when no config could run.
  const ProblemRecord& record() const { return ledger_.record(); }

 private:
  class CallersTrial;

  Space space() override { return space_; }
  Work work() const override { return {}; }
  std::unique_ptr<Trial> prepare(const Settings& config) override;
  void pass_turn(bool to_caller);
  void search(const std::vector<Settings>& starts);

  Space space_;
  MemoryLedger ledger_;
  std::optional<std::size_t> wanted_;
  std::optional<double> answer_;
  std::mutex mutex_;
  std::condition_variable changed_;
  bool callers_turn_ = false;
  bool abandoned_ = false;
  std::thread thread_;
};

}  // namespace teamtune
