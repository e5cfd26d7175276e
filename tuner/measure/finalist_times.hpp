#pragma once

#include <cstddef>
#include <optional>
#include <string>
#include <teamtune/records.hpp>
#include <vector>

#include "measure/speedup.hpp"

namespace teamtune {

/// "No gain" means that a gain of this fraction is ruled out.
inline constexpr double notable_gain = 0.1;

/// Whether anything is faster than the default.
enum class Finding : std::uint8_t { gain, no_gain, undecided, default_fails };

/// The fact of a finalist that says how many of its samples each worker process took, in order, as in "7 5 5".
inline constexpr const char* rounds_fact = "rounds_by_process";
/// The fact of a finalist whose every sample comes from a process of its own.
inline constexpr const char* own_processes_fact = "process_per_sample";
/// Without `rounds_fact`, all are from one. Throws InputError when it does not fit the samples.
std::vector<std::size_t> rounds_by_process(const Measurement& finalist);

/// What a confirmation's samples say about its finalists, which are given by their index.
///
/// Each process gives one time for each finalist, without the disturbed samples. Those times are the evidence, since
/// two starts of one program differ by more than the samples of one start do.
class FinalistTimes {
 public:
  explicit FinalistTimes(const Confirmation& confirmation);

  /// Every finalist that may win, the fastest first.
  std::vector<std::size_t> ranking() const;
  /// The one that only shows what the user would gain by allowing it.
  std::optional<std::size_t> withheld() const { return withheld_; }
  double seconds(std::size_t finalist) const;
  /// The same with its 95% interval.
  Ratio time(std::size_t finalist) const;
  /// The time of `baseline` over that of `rival`, which must be another.
  Estimate speedup(std::size_t rival, std::size_t baseline) const;
  /// The same at 95%, allowing for the rival having been picked from these same samples. Exactly 1 for one finalist.
  Ratio gain(std::size_t rival, std::size_t baseline) const;
  /// Whether `rival` is faster than `baseline`, or no faster to speak of, or could be either.
  Finding weigh(std::size_t rival, std::size_t baseline, double margin = tie_margin) const;

  /// The processes that the results rest on. One in which a finalist was hardly ever left alone is not among them,
  /// given enough others.
  std::size_t processes() const { return processes_; }
  std::size_t calm_processes() const { return calm_; }
  /// All that there were.
  std::size_t attempts() const { return attempts_; }
  bool was_busy() const { return was_busy_; }

 private:
  /// That of a false gain, for each rival.
  double risk() const;

  /// By process, and then by finalist.
  std::vector<std::vector<LogTimes>> times_;
  std::optional<std::size_t> withheld_;
  std::size_t processes_ = 0;
  std::size_t calm_ = 0;
  std::size_t attempts_ = 0;
  double shared_error_ = 0;
  bool was_busy_ = false;
};

/// As in "across 4 processes" or "within one process".
std::string scope_of_interval(std::size_t processes);

}  // namespace teamtune
