#pragma once

#include <gmock/gmock.h>
#include <unistd.h>

#include <cmath>
#include <filesystem>
#include <functional>
#include <map>
#include <random>
#include <teamtune/errors.hpp>

#include "measure/experiment.hpp"
#include "measure/verdict.hpp"

namespace teamtune::test {

inline auto refuses(const std::string& words) { return testing::ThrowsMessage<InputError>(testing::HasSubstr(words)); }

/// A file name of the running test's own, removed afterwards.
class TempFile {
 public:
  TempFile() = default;
  TempFile(const TempFile&) = delete;
  TempFile& operator=(const TempFile&) = delete;
  ~TempFile() {
    std::error_code ignored;
    std::filesystem::remove(path, ignored);
  }

  std::filesystem::path path = testing::TempDir() + "teamtune-" + std::to_string(::getpid());
};

/// Configs whose times come from a function, with log-normal noise, and take no time.
class FakeExperiment final : public Experiment {
 public:
  /// Configs n=0, n=1, ... with these times.
  explicit FakeExperiment(const std::vector<double>& times)
      : seconds(
            [times](const Settings& config) { return times.at(static_cast<std::size_t>(config.at("n").number())); }) {
    for (std::size_t n = 0; n < times.size(); ++n) candidates.push_back({.config = {{"n", n}}});
  }

  Space space() override { return candidates; }
  Work work() const override { return {.bytes = 8, .flops = 2}; }
  std::unique_ptr<Trial> prepare(const Settings& config) override { return std::make_unique<FakeTrial>(*this, config); }

  Space candidates;
  std::function<double(const Settings&)> seconds;
  /// Given the config and its launches so far.
  std::function<bool(const Settings&, std::int64_t)> is_wrong = [](const Settings&, std::int64_t) { return false; };
  double noise = 0;
  double first_launch_cost = 0;
  double lone_launch_error = lone_launch_seconds;
  bool runs_host_code = false;
  /// A run is a third slower if it starts within this much work of another config's.
  double carry_over_seconds = 0;
  std::mt19937_64 random{1};
  std::map<std::string, std::int64_t> launches;

 private:
  class FakeTrial final : public Trial {
   public:
    FakeTrial(FakeExperiment& fake, Settings config) : fake_(fake), config_(std::move(config)) {}

    void poison() override {}
    double run(std::int64_t count) override {
      const double loading = launched() == 0 ? fake_.first_launch_cost : 0;
      launched() += count;
      if (std::exchange(fake_.latest_, this) != this) fake_.seconds_since_change_ = 0;
      const double own = fake_.seconds(config_);
      const double factor = fake_.seconds_since_change_ < fake_.carry_over_seconds ? 4.0 / 3 : 1;
      fake_.seconds_since_change_ += own * static_cast<double>(count);
      return loading + (factor * own * std::exp(fake_.noise * std::normal_distribution<>()(fake_.random)));
    }
    double lone_launch_error() const override { return fake_.lone_launch_error; }
    bool runs_host_code() const override { return fake_.runs_host_code; }
    std::string check() override { return fake_.is_wrong(config_, launched()) ? "bad output" : ""; }

   private:
    std::int64_t& launched() { return fake_.launches[config_.text()]; }

    FakeExperiment& fake_;
    Settings config_;
  };

  const FakeTrial* latest_ = nullptr;
  double seconds_since_change_ = 0;
};

inline Verdict decide(const Confirmation& finalists, const Settings& default_config) {
  ProblemRecord record({});
  record.default_config = default_config;
  record.confirmation = finalists;
  return decide(record);
}

}  // namespace teamtune::test
