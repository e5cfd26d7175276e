#pragma once

// Questions about one collective, which a fresh launch of this program answers.

#include <filesystem>
#include <span>
#include <string>
#include <vector>

#include "mpi/rules/rule.hpp"
#include "platform/process/process.hpp"

namespace teamtune {

/// Starts this program as a rank that answers the probes in the folder that follows.
inline constexpr const char* probe_flag = "--probe-rules";

struct Probe {
  enum class Kind : std::uint8_t {
    /// The call as the environment has it: its seconds at each pace, and then those over the seconds of `algorithm`.
    time,
    /// Whether its results are right in one `form`, from `bytes` to `upper_bytes`.
    check,
    /// From `bytes`, where `algorithm` wins, to `upper_bytes`, where `upper_algorithm` does: the last size that is seen
    /// to be the first one's, and the first size of the other.
    crossover,
  };

  Kind kind;
  std::string collective;
  std::int64_t bytes;
  Settings algorithm{};
  std::int64_t upper_bytes = 0;
  Settings upper_algorithm{};
  /// A place in `forms_of`.
  std::size_t form = 0;
};

struct ProbeAnswer {
  std::vector<double> values{};
  /// Not empty when the results were wrong, or the ranks died.
  std::string fault{};
};

/// The launches on one number of ranks.
class Prober {
 public:
  /// Every rank must see `folder`.
  Prober(std::vector<std::string> launcher, int ranks, std::filesystem::path folder);

  /// One answer for each probe. After one that takes the ranks down, a new launch goes on with the rest.
  /// Throws RunError when the launcher does not start them as it should.
  std::vector<ProbeAnswer> ask(const std::vector<Probe>& probes, const Variables& variables);
  /// One launch, which answers up to the first probe that has a fault. If the ranks die after the last answer, as they
  /// may of a corrupt heap, there is one answer more than there are probes.
  std::vector<ProbeAnswer> ask_until_fault(std::span<const Probe> probes, const Variables& variables);

  const std::filesystem::path& folder() const { return folder_; }
  /// Of the latest launch.
  int nodes() const { return nodes_; }

 private:
  std::vector<ProbeAnswer> launch(std::span<const Probe> probes, const Variables& variables, bool goes_past_faults);
  std::vector<ProbeAnswer> read_answers(const Exit& exit);

  std::vector<std::string> command_;
  int ranks_;
  std::filesystem::path folder_;
  int nodes_ = 1;
};

/// The ranks' side.
void answer_probes(const std::filesystem::path& folder);

}  // namespace teamtune
