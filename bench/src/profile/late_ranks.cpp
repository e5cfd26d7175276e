#include "profile/late_ranks.hpp"

#include <algorithm>
#include <bit>
#include <cmath>
#include <tuple>
#include <utility>

namespace teamtune {
namespace {

// A call that has handed its data over may return before that arrives. These cover the rest of the way on a network.
constexpr double hop_seconds = 10e-6;
constexpr double byte_seconds = 0.25e-9;

// The rows of one call and size, on all ranks.
struct SameCalls {
  std::vector<Counted*> rows;
  /// By the call's number, where several ranks have kept it.
  std::map<std::int64_t, double> shortest;
  /// The mean of those; or with one rank, of its own calls.
  double typical = 0;

  const Counted& some() const { return *rows.front(); }
};

bool is_message(tally::Pattern pattern) {
  return pattern == tally::Pattern::send || pattern == tally::Pattern::receive;
}

template <class Take>
void for_each_sample(const Counted& call, Take take) {
  const std::int64_t stride = tally::sample_stride(call.row.timed);
  for (std::int64_t number = 0; const double seconds : call.samples)
    take(std::exchange(number, number + stride), seconds);
}

void find_shortest(SameCalls& calls) {
  std::map<std::int64_t, std::vector<double>> by_number;
  for (const Counted* call : calls.rows)
    for_each_sample(*call, [&](std::int64_t number, double seconds) { by_number[number].push_back(seconds); });
  const bool is_shared = by_number.begin()->second.size() > 1;
  double sum = 0;
  double count = 0;
  for (const auto& [number, seconds] : by_number) {
    if (seconds.size() > 1) calls.shortest[number] = std::ranges::min(seconds);
    if (is_shared && seconds.size() == 1) continue;
    sum += std::ranges::min(seconds);
    ++count;
  }
  calls.typical = sum / count;
}

// What other calls show of the cost of these. The two ends of a message make different calls, and where ranks have
// different amounts to move, their rows differ.
class Alike {
 public:
  explicit Alike(const std::vector<SameCalls>& all) {
    for (const SameCalls& calls : all) {
      const auto [least, is_new] =
          least_[kind_of(calls.some())].try_emplace(class_of(calls.some().row.first), calls.typical);
      least->second = std::min(least->second, calls.typical);
    }
  }

  /// No call costs more than one of its kind that is at least half as large.
  double most_for(const Counted& call, double bytes) const {
    const auto& by_class = least_.at(kind_of(call));
    double most = HUGE_VAL;
    for (auto larger = by_class.lower_bound(class_of(static_cast<std::int64_t>(bytes)) - 1); larger != by_class.end();
         ++larger)
      most = std::min(most, larger->second);
    return most;
  }

 private:
  static std::string kind_of(const Counted& call) { return is_message(call.row.pattern) ? "" : call.name; }
  static int class_of(std::int64_t bytes) {
    return static_cast<int>(std::bit_width(static_cast<std::uint64_t>(bytes)));
  }

  std::map<std::string, std::map<int, double>> least_;
};

// The longest that a call can take on any rank with no rank late, if the quickest rank takes `shortest`.
double longest_cost(const tally::Row& row, double shortest, double bytes, double all_bytes) {
  const auto ranks = static_cast<double>(std::max<std::int64_t>(2, row.second));
  const double hops = std::ceil(std::log2(ranks));
  switch (row.pattern) {
    case tally::Pattern::synchronising:
      return (1.25 * shortest) + (hops * hop_seconds / 2);
    case tally::Pattern::tree:
      return ((1 + (2 * hops)) * shortest) + (hops * hop_seconds);
    case tally::Pattern::chain:
      return ((1 + ranks) * shortest) + (hops * hop_seconds);
    case tally::Pattern::uneven:
      return (2 * (shortest + (ranks * bytes * byte_seconds))) + (hops * hop_seconds);
    default:
      return (2 * (shortest + (std::max(bytes, all_bytes) * byte_seconds))) + hop_seconds;
  }
}

double late_seconds(const Counted& call, const SameCalls& same, const Alike& alike, double largest_sent) {
  const tally::Row& row = call.row;
  const auto calls = static_cast<double>(row.timed);
  // A receive tells only how much it has room for.
  const double used = row.pattern == tally::Pattern::receive && static_cast<double>(row.first) > largest_sent
                          ? largest_sent / static_cast<double>(row.first)
                          : 1;
  const double bytes = used * static_cast<double>(row.first);
  const bool has_others = is_message(row.pattern) || (row.pattern == tally::Pattern::uneven && same.shortest.empty());
  const double most = has_others ? alike.most_for(call, bytes) : HUGE_VAL;

  // The first call often sets something up, and so stands for no other.
  const double weight = (calls - 1) / std::max(1.0, static_cast<double>(call.samples.size()) - 1);
  double cost = 0;
  for_each_sample(call, [&](std::int64_t number, double seconds) {
    const auto shared = same.shortest.find(number);
    const double shortest =
        shared != same.shortest.end() ? shared->second : (same.shortest.empty() ? seconds : same.typical);
    cost += (number == 0 ? 1 : weight) * std::min(seconds, longest_cost(row, std::min(shortest, most), bytes,
                                                                        used * static_cast<double>(row.bytes) / calls));
  });
  return std::max(0.0, (static_cast<double>(row.timed_ticks) * row.tick_seconds) - cost);
}

}  // namespace

void find_time_for_late_ranks(std::vector<Counted>& rows) {
  std::map<std::tuple<std::string, std::string, std::int64_t, std::int64_t>, std::size_t> positions;
  std::vector<SameCalls> all;
  double largest_sent = 0;
  for (Counted& call : rows) {
    if (!call.is_call()) continue;
    if (call.name.find("end") != std::string::npos)
      largest_sent = std::max(largest_sent, static_cast<double>(call.row.first));
    if (call.samples.empty() || call.row.second == 1) continue;
    const auto [position, is_new] =
        positions.try_emplace({call.name, call.later_call, call.row.first, call.row.second}, all.size());
    if (is_new) all.emplace_back();
    all[position->second].rows.push_back(&call);
  }
  std::ranges::for_each(all, find_shortest);
  const Alike alike(all);
  for (const SameCalls& same : all) {
    for (Counted* call : same.rows) call->late_seconds = late_seconds(*call, same, alike, largest_sent);
  }
}

}  // namespace teamtune
