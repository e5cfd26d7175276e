#include "mpi/rules/candidates.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <bit>
#include <map>
#include <teamtune/workload.hpp>

#include "journal/machine.hpp"
#include "measure/statistics.hpp"
#include "mpi/world.hpp"

namespace teamtune {
namespace {

// The workloads that are one collective and nothing else.
bool is_plain_collective(const std::string& workload) {
  static constexpr auto names =
      std::to_array<std::string_view>({"allgather", "allreduce", "alltoall", "alltoallv", "barrier", "bcast", "gather",
                                       "reduce", "reduce_scatter_block", "scatter"});
  return std::ranges::count(names, workload) > 0;
}

// Empty for an entry that can give a rule.
std::string why_unusable(const TableRow& row) {
  if (const std::string library = row.machine.text_or("mpi", ""); library != mpi_library())
    return fmt::format("entries from {} are passed over, since this teamtune has {}", library, mpi_library());
  if (row.machine.text_or("oversubscribed", "") == "yes")
    return "entries from more ranks than CPUs are passed over, since their times mean nothing";
  if (row.machine.find("gpu") != nullptr && row.machine.text_or("mpi_buffers", "") == "direct")
    return "entries on a GPU's own memory are passed over, since rules are checked on the host's";
  const Value ranks = row.problem.number_or("ranks", 0);
  const Value bytes = row.problem.number_or("bytes", 0);
  const bool is_sound = ranks.is_integer() && bytes.is_integer() && ranks.number() >= 2 &&
                        ranks.number() <= max_int_size && bytes.number() >= 0 && bytes.number() <= max_int_size &&
                        static_cast<std::int64_t>(bytes.number()) % element_bytes(row.workload) == 0;
  return is_sound ? "" : "entries on one rank, or of a size that cannot be, are passed over";
}

// By collective.
using Unsafe = std::map<std::string, std::set<std::string>>;

// The fastest first.
std::vector<Settings> algorithms_to_apply(const TableRow& row, const RuleFormat& format, Unsafe& unsafe) {
  // Less than this is not worth a launch to check.
  constexpr double least_gain = 1.03;
  constexpr std::size_t most_algorithms = 3;
  const Settings plain{{"variant", "blocking"}};
  const auto own = std::ranges::find(row.finalists, plain, &Finalist::config);
  std::vector<Settings> algorithms;
  for (const Finalist& finalist : row.finalists) {
    if (own != row.finalists.end() && finalist.seconds * least_gain > own->seconds) break;
    if (finalist.config.text_or("variant", "") != "blocking") continue;
    Settings algorithm = finalist.config;
    algorithm.erase("variant");
    if (algorithm.find("algorithm") == nullptr || algorithms.size() == most_algorithms) break;
    if (format.is_safe(row.workload, algorithm))
      algorithms.push_back(algorithm);
    else if (algorithms.empty())
      unsafe[row.workload].insert(algorithm.at("algorithm").text() +
                                  (algorithm.number_or("segment_bytes", 0) > 0 ? " in segments" : ""));
  }
  return algorithms;
}

}  // namespace

std::vector<MpiRule> winners_in(const std::vector<TableRow>& table, const RuleFormat& format,
                                std::set<std::string>& notes) {
  // Of equal entries the last one counts.
  std::map<std::tuple<int, std::string, std::int64_t>, std::vector<Settings>> algorithms;
  Unsafe unsafe;
  for (const TableRow& row : table) {
    if (!is_plain_collective(row.workload) || row.machine.find(site_fact) != nullptr) continue;
    if (const std::string reason = why_unusable(row); !reason.empty()) {
      notes.insert(reason);
      continue;
    }
    algorithms[{row.problem.number_or("ranks", 0), row.workload, row.problem.number_or("bytes", 0)}] =
        algorithms_to_apply(row, format, unsafe);
  }
  for (const auto& [collective, names] : unsafe) {
    notes.insert(fmt::format("{} {} was ahead at some size, but a rule for it would not be safe for every call",
                             collective, fmt::join(names, " or ")));
  }
  std::vector<MpiRule> winners;
  for (const auto& [problem, leaders] : algorithms) {
    const auto& [ranks, collective, bytes] = problem;
    winners.push_back({.collective = collective, .ranks = ranks, .from = bytes, .to = bytes, .algorithm = {}});
    if (leaders.empty()) continue;
    winners.back().algorithm = leaders.front();
    winners.back().runners_up.assign(leaders.begin() + 1, leaders.end());
  }
  return winners;
}

void prefer_all_rounders(std::vector<MpiRule>& winners, Prober& prober) {
  std::vector<Probe> probes;
  std::vector<MpiRule*> asked_for;
  for (MpiRule& winner : winners) {
    if (winner.runners_up.empty()) continue;
    for (std::size_t i = 0; i <= winner.runners_up.size(); ++i) {
      probes.push_back({.kind = Probe::Kind::time,
                        .collective = winner.collective,
                        .bytes = winner.from,
                        .algorithm = i == 0 ? winner.algorithm : winner.runners_up[i - 1]});
      asked_for.push_back(&winner);
    }
  }
  if (probes.empty()) return;
  const auto answers = prober.ask(probes, {});
  const MpiRule* settled = nullptr;
  for (std::size_t k = 0; k < answers.size(); ++k) {
    if (asked_for[k] == settled || !answers[k].fault.empty()) continue;
    const std::array gains{answers[k].values.at(2), answers[k].values.at(3)};
    if (std::ranges::min(gains) < least_single_gain || geometric_mean(gains) <= 1) continue;
    asked_for[k]->algorithm = probes[k].algorithm;
    settled = asked_for[k];
  }
}

void strike_out(std::vector<MpiRule>& winners, const MpiRule& faulty) {
  for (MpiRule& winner : winners) {
    std::vector<Settings>& leaders = winner.runners_up;
    leaders.insert(leaders.begin(), winner.algorithm);
    std::erase_if(leaders, [&](const Settings& algorithm) {
      return share_algorithm({.collective = winner.collective, .algorithm = algorithm}, faulty);
    });
    winner.algorithm = leaders.empty() ? Settings() : leaders.front();
    if (!leaders.empty()) leaders.erase(leaders.begin());
  }
}

std::vector<MpiRule> widened(std::vector<MpiRule> winners, Prober& prober) {
  std::vector<Probe> probes;
  std::vector<std::size_t> upper_of_probe;
  for (std::size_t i = 1; i < winners.size(); ++i) {
    MpiRule& lower = winners[i - 1];
    const MpiRule& upper = winners[i];
    if (lower.collective != upper.collective) continue;
    if (lower.algorithm == upper.algorithm) {
      lower.to = upper.from;
      continue;
    }
    probes.push_back({.kind = Probe::Kind::crossover,
                      .collective = lower.collective,
                      .bytes = lower.to,
                      .algorithm = lower.algorithm,
                      .upper_bytes = upper.from,
                      .upper_algorithm = upper.algorithm});
    upper_of_probe.push_back(i);
  }
  const auto answers = prober.ask(probes, {});
  for (std::size_t k = 0; k < answers.size(); ++k) {
    if (!answers[k].fault.empty()) continue;
    winners[upper_of_probe[k] - 1].to = static_cast<std::int64_t>(answers[k].values.at(0));
    winners[upper_of_probe[k]].from = static_cast<std::int64_t>(answers[k].values.at(1));
  }
  std::erase_if(winners, [](const MpiRule& rule) { return rule.algorithm.empty(); });
  return joined(std::move(winners));
}

std::vector<MpiRule> pieces_of(const MpiRule& rule) {
  std::vector<MpiRule> pieces;
  for (std::int64_t from = rule.from; from < rule.to; from = pieces.back().to) {
    const auto next_power = static_cast<std::int64_t>(std::bit_ceil(static_cast<std::uint64_t>(from) + 1));
    pieces.push_back(rule);
    pieces.back().from = from;
    pieces.back().to = std::min(rule.to, std::max(next_power, element_bytes(rule.collective)));
  }
  return pieces;
}

}  // namespace teamtune
