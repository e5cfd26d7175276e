#include "mpi/rules/candidates.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <bit>
#include <cmath>
#include <map>
#include <set>
#include <teamtune/workload.hpp>

#include "journal/machine.hpp"
#include "measure/statistics.hpp"
#include "mpi/rules/format.hpp"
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

// The fastest first, and last the library's own choice.
std::vector<Settings> algorithms_to_apply(const TableRow& row, Unsafe& unsafe) {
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
    if (is_safe(row.workload, algorithm))
      algorithms.push_back(algorithm);
    else if (algorithms.empty())
      unsafe[row.workload].insert(algorithm.at("algorithm").text() +
                                  (algorithm.number_or("segment_bytes", 0) > 0 ? " in segments" : ""));
  }
  algorithms.emplace_back();
  return algorithms;
}

auto problem_of(const MpiRule& rule) { return std::tie(rule.ranks, rule.nodes, rule.collective, rule.from); }

bool is_own_choice(const MpiRule& rule) { return rule.algorithm.empty(); }

// The table timed one pace, and a rule meets both. A winner that loses at either gives way to a runner-up that does
// not.
std::vector<MpiRule> all_round_winners(const std::vector<MpiRule>& candidates, Prober& prober) {
  std::vector<Probe> probes;
  for (const MpiRule& rule : candidates) {
    // The library's own choice is one of them.
    const bool has_rival = std::ranges::count(candidates, problem_of(rule), problem_of) > 2;
    if (has_rival && !is_own_choice(rule)) probes.push_back({.kind = Probe::Kind::time, .rule = rule});
  }
  std::vector<MpiRule> preferred;
  for (const Probe& probe : prober.ask_once(probes)) {
    if (!probe.fault.empty()) continue;
    const std::array gains{probe.values.at(2), probe.values.at(3)};
    if (std::ranges::min(gains) >= least_single_gain && geometric_mean(gains) > 1) preferred.push_back(probe.rule);
  }
  preferred.insert(preferred.end(), candidates.begin(), candidates.end());
  return winners_among(preferred);
}

// Each up to where its neighbours take over. None reaches past the table's sizes.
std::vector<MpiRule> widened(std::vector<MpiRule> winners, Prober& prober) {
  std::vector<Probe> probes;
  for (std::size_t i = 1; i < winners.size(); ++i) {
    MpiRule& lower = winners[i - 1];
    const MpiRule& upper = winners[i];
    if (lower.collective != upper.collective) continue;
    if (lower.algorithm == upper.algorithm)
      lower.to = upper.from;
    else
      probes.push_back(
          {.kind = Probe::Kind::crossover, .rule = lower.over(lower.to, upper.from), .rival = upper.algorithm});
  }
  for (const Probe& probe : prober.ask_once(probes)) {
    if (!probe.fault.empty()) continue;
    winners.push_back(probe.rule.over(probe.rule.from, std::llround(probe.values.at(0))));
    winners.emplace_back(probe.rule.over(std::llround(probe.values.at(1)), probe.rule.to)).algorithm = probe.rival;
  }
  std::erase_if(winners, is_own_choice);
  return joined(std::move(winners));
}

}  // namespace

std::vector<MpiRule> candidates_in(const std::vector<TableRow>& table, RuleNotes& notes) {
  // Of equal entries the last one counts.
  std::map<std::tuple<int, int, std::string, std::int64_t>, std::vector<Settings>> algorithms;
  Unsafe unsafe;
  for (const TableRow& row : table) {
    if (!is_plain_collective(row.workload) || row.machine.find(site_fact) != nullptr) continue;
    if (const std::string reason = why_unusable(row); !reason.empty()) {
      notes.insert(reason);
      continue;
    }
    algorithms[{row.problem.number_or("ranks", 0), spread_of(row.machine).nodes, row.workload,
                row.problem.number_or("bytes", 0)}] = algorithms_to_apply(row, unsafe);
  }
  for (const auto& [collective, names] : unsafe) {
    notes.insert(fmt::format("{} {} was ahead at some size, but a rule for it would not be safe for every call",
                             collective, fmt::join(names, " or ")));
  }
  std::vector<MpiRule> candidates;
  for (const auto& [problem, leaders] : algorithms) {
    const auto& [ranks, nodes, collective, bytes] = problem;
    for (const Settings& algorithm : leaders)
      candidates.push_back({.collective = collective,
                            .ranks = ranks,
                            .nodes = nodes,
                            .from = bytes,
                            .to = bytes,
                            .algorithm = algorithm});
  }
  return candidates;
}

std::vector<MpiRule> winners_among(const std::vector<MpiRule>& candidates) {
  const auto is_before = [](const MpiRule& one, const MpiRule& other) { return problem_of(one) < problem_of(other); };
  std::set<MpiRule, decltype(is_before)> firsts;
  for (const MpiRule& candidate : candidates) firsts.insert(candidate);
  return {firsts.begin(), firsts.end()};
}

std::vector<MpiRule> pieces_for(const std::vector<MpiRule>& candidates, Prober& prober) {
  // A size of the table is a piece too, which may win where those on either side of it do not.
  std::vector<MpiRule> pieces = all_round_winners(candidates, prober);
  for (const MpiRule& range : widened(pieces, prober)) std::ranges::move(pieces_of(range), std::back_inserter(pieces));
  std::erase_if(pieces, is_own_choice);
  return pieces;
}

std::vector<MpiRule> pieces_of(const MpiRule& rule) {
  std::vector<MpiRule> pieces;
  for (std::int64_t from = rule.from; from < rule.to; from = pieces.back().to) {
    const auto next_power = static_cast<std::int64_t>(std::bit_ceil(static_cast<std::uint64_t>(from) + 1));
    pieces.push_back(rule.over(from, std::min(rule.to, std::max(next_power, element_bytes(rule.collective)))));
  }
  return pieces;
}

}  // namespace teamtune
