#pragma once

#include <array>
#include <cstddef>
#include <functional>
#include <map>
#include <optional>
#include <set>
#include <string>
#include <string_view>
#include <unordered_map>
#include <vector>

#include "compare/launch_results.hpp"
#include "compare/name_filter.hpp"
#include "measure/speedup.hpp"
#include "support/json_fwd.hpp"

namespace teamtune {

/// How often the tests of a whole comparison may fail unchanged code. Undecided rows may add as much again.
inline constexpr double false_alarm_rate = 0.005;

enum Side { baseline_side, candidate_side };

struct Criteria {
  /// A smaller change, as a fraction, is not worth a verdict.
  double threshold = 0.05;
  /// A factor that needs no statistics.
  double gross = 2.5;
  /// Unless this is set or `gross` is changed, a benchmark of under a millisecond needs more from a single launch.
  bool is_gross_fixed = false;
  bool allows_undecided = false;
};

/// In the order of how much they matter to a reader.
enum class Outcome { slower, error, missing, inconclusive, faster, added, same };

/// The verdict's word; `added` is "new".
std::string_view to_string(Outcome outcome);

/// All that the launches say about one benchmark.
struct History {
  struct OnOneSide {
    /// By the launch's number on its side.
    std::map<std::size_t, double> seconds;
    std::size_t failures = 0;
    /// Of the first failure, or else why it was skipped.
    std::string cause;
    /// Summed over the launches that have a time.
    double kernel_launches = 0;
    std::string own_name{};
    /// Of the latest launch.
    Settings details{};
  };

  std::string name;
  std::string selector;
  bool rough = false;
  /// Summed over the launches of both sides.
  double repetition_variance = 0;
  std::array<OnOneSide, 2> sides{};
  /// In every launch.
  bool minor = false;
  Subject subject = Subject::benchmark;
};

/// The launches of both sides, by benchmark.
class Evidence {
 public:
  explicit Evidence(NameFilter wanted = name_filter("")) : wanted_(std::move(wanted)) {}

  void add(Side side, const LaunchResults& launch);
  /// Fails a row of its own, which no filter hides.
  void add_command_failure(Side side, const std::string& cause);

  const std::vector<History>& histories() const { return histories_; }
  /// All that were added. Where they are of several programs, each benchmark has fewer.
  std::size_t launches(Side side) const { return launches_.at(side); }
  /// The benchmarks with a time on both sides, among which the risk of a false alarm is split. At least 1.
  double tests() const;
  /// One for each way in which the launches' machines differ.
  std::vector<std::string> machine_warnings() const;
  /// Those of the launches themselves, each once.
  const std::set<std::string>& launch_warnings() const { return launch_warnings_; }

 private:
  void record(Side side, const Observation& observed);

  NameFilter wanted_;
  std::vector<History> histories_;
  std::unordered_map<std::string, std::size_t> position_by_name_;
  std::array<std::size_t, 2> launches_{};
  std::map<std::string, std::array<std::set<std::string>, 2>> machine_facts_;
  std::set<std::string> launch_warnings_;
};

struct ComparedRow {
  std::string name;
  Outcome outcome = Outcome::inconclusive;
  /// Slower, or newly failing.
  bool fails = false;
  /// Candidate over baseline.
  std::optional<double> ratio{};
  /// The ratio's own 95% interval; none when the launches cannot show their noise.
  std::optional<Ratio> interval{};
  /// For each side: the geometric mean over its launches, or zero, and how many had a time.
  std::array<double, 2> seconds{};
  std::array<std::size_t, 2> launches{};
  std::string note{};
  /// Neither failing nor safe to pass: it looks far slower without a verdict, or is missing like most others.
  bool is_undecided = false;
  /// For each side, in one launch of the program; zero for anything but its parts.
  std::array<double, 2> kernel_launches{};
  Subject subject = Subject::benchmark;
  /// Of a kernel that the baseline labels otherwise.
  std::string baseline_name{};
  /// The part of the note that says what else has changed in it.
  std::string differences{};
  /// Where the sides have different numbers of ranks or threads: the gain from more, over the ideal gain.
  std::optional<double> efficiency{};

  /// Of one launch of a kernel, or zero.
  double seconds_each(Side side) const {
    return kernel_launches.at(side) > 0 ? seconds.at(side) / kernel_launches.at(side) : 0;
  }

  void add_note(const std::string& text) { note += (note.empty() ? "" : "; ") + text; }
};

/// What else differs between two sides of a part of a program, whose times have this ratio. As in "launched 2 times as
/// often, and one launch takes 0.977 times as long; registers 64 -> 96".
std::string what_changed(const std::array<double, 2>& kernel_launches, double ratio, const Settings& details_before,
                         const Settings& details_after);

/// The verdict on one benchmark. Unchanged, it is `slower` with a probability of at most `risk`.
ComparedRow judge(const History& history, const Criteria& criteria, Design design, double risk);

struct Comparison {
  Criteria criteria;
  /// The most that any benchmark has.
  std::array<std::size_t, 2> launches{};
  std::vector<ComparedRow> rows;
  std::vector<std::string> warnings;
  /// What the rows' efficiencies are of; empty when they have none.
  std::string scaling{};

  /// 1 when a row fails, 2 when none could be compared, 3 when one is undecided and may not be, and otherwise 0.
  int status() const;
};

/// For a gate, the time that it would have needed for so many rounds. Null for launches that were taken independently.
using BudgetForRounds = std::function<double(std::size_t)>;

/// Adds what the evidence cannot show to rows that have been judged, one for each of its histories.
Comparison make_comparison(const Evidence& evidence, const Criteria& criteria, std::vector<ComparedRow> rows,
                           const BudgetForRounds& budget_for);

/// Judges launches that were taken independently.
Comparison compare(const Evidence& evidence, const Criteria& criteria);

enum class ComparisonFormat { text, json, markdown, junit };

std::string format_comparison(const Comparison& comparison, ComparisonFormat format);
/// Reads the JSON format back, without the rows' subjects and efficiencies.
Comparison decode_comparison(const Json& json, const Criteria& criteria);

/// As in "1.234", and "1.180 to 1.290".
std::string short_ratio(double ratio);
std::string short_interval(const Ratio& ratio);

}  // namespace teamtune
