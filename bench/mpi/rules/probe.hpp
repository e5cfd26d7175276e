#pragma once

// Questions about one collective, which a fresh launch of this program answers.

#include <filesystem>
#include <map>
#include <string>
#include <vector>

#include "mpi/rules/rule.hpp"
#include "platform/process/process.hpp"

namespace teamtune {

/// Starts this program as a rank that answers the probes in the folder that follows.
inline constexpr const char* probe_flag = "--probe-rules";

struct Probe {
  enum class Kind : std::uint8_t {
    /// The call as the environment has it, at the rule's first size: its seconds at each pace, and then those over the
    /// seconds of the rule's algorithm.
    time,
    /// Whether the call's results are right in one `form`, over the rule's sizes.
    check,
    /// The rule's algorithm wins at its first size, and `rival` at its last: the last size that is seen to be the
    /// one's, and the first of the other.
    crossover,
  };

  Kind kind = Kind::time;
  MpiRule rule;
  Settings rival{};
  /// A place in `forms_of`.
  std::size_t form = 0;

  /// The answer.
  std::vector<double> values{};
  /// Not empty when the results were wrong, or the ranks died.
  std::string fault{};
};

/// The launches on one number of ranks.
class Prober {
 public:
  /// Every rank must see `folder`. With `takes_any_size`, the launcher may start another number than `ranks`.
  Prober(std::vector<std::string> launcher, int ranks, std::filesystem::path folder, bool takes_any_size);

  /// Returns the probes, answered. After one that takes the ranks down, a new launch goes on with the rest.
  /// Throws RunError when the launcher does not start them as it should.
  std::vector<Probe> ask(const std::vector<Probe>& probes, const Variables& variables = {});
  /// The same with no rules loaded, where a probe that has been asked before gets the same answer.
  std::vector<Probe> ask_once(const std::vector<Probe>& probes);
  /// One launch, which answers up to the first probe that has a fault. If the ranks die after the last answer, as they
  /// may of a corrupt heap, there is one more, with only a fault.
  std::vector<Probe> ask_until_fault(const std::vector<Probe>& probes, const Variables& variables);

  /// Writes the rules where the ranks see them, and returns what loads them.
  Variables load(const std::vector<MpiRule>& rules) const;
  /// Of the latest launch, which this makes if there has been none.
  RankSpread spread();

 private:
  std::vector<Probe> launch(const std::vector<Probe>& probes, const Variables& variables, bool goes_past_faults);
  std::vector<Probe> read_answers(const Exit& exit);

  std::vector<std::string> command_;
  int ranks_;
  std::filesystem::path folder_;
  bool takes_any_size_;
  RankSpread spread_;
  std::map<std::string, Probe> answered_;
};

/// The ranks' side.
void answer_probes(const std::filesystem::path& folder);

}  // namespace teamtune
