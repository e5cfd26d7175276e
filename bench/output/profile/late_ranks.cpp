#include "output/profile/late_ranks.hpp"

#include <algorithm>
#include <cmath>
#include <tuple>
#include <utility>

#include "support/grouping.hpp"

namespace teamtune {
namespace {

// A call that has handed its data over may return before that arrives. These cover the rest of the way on a network.
constexpr double hop_seconds = 10e-6;
constexpr double byte_seconds = 0.25e-9;
// On a slow network, or when a type has to be packed number by number.
constexpr double slowest_byte_seconds = 10e-9;

// The rows of one call and size, on all ranks.
struct SameCalls {
  explicit SameCalls(const std::vector<Counted*>& all);

  std::vector<Counted*> rows;
  /// By the call's number, where several ranks have kept it.
  std::map<std::int64_t, double> shortest;
  /// The mean of those; or with one rank, of its own calls.
  double typical = 0;

  const Counted& some() const { return *rows.front(); }
};

bool is_message(counters::Pattern pattern) {
  return pattern == counters::Pattern::send || pattern == counters::Pattern::receive;
}

template <class Take>
void for_each_sample(const Counted& call, Take take) {
  for (std::int64_t run = 0; const double seconds : call.samples)
    take(counters::sampled_call(call.row.sample_level, run++), seconds);
}

SameCalls::SameCalls(const std::vector<Counted*>& all) : rows(all) {
  std::map<std::int64_t, std::vector<double>> by_number;
  for (const Counted* call : rows)
    for_each_sample(*call, [&](std::int64_t number, double seconds) { by_number[number].push_back(seconds); });
  const bool is_shared = by_number.begin()->second.size() > 1;
  double sum = 0;
  double count = 0;
  for (const auto& [number, seconds] : by_number) {
    if (seconds.size() > 1) shortest[number] = std::ranges::min(seconds);
    if (is_shared && seconds.size() == 1) continue;
    sum += std::ranges::min(seconds);
    ++count;
  }
  typical = sum / count;
}

// What other rows show of the cost of a call. The two ends of a message make different calls, and where ranks have
// different amounts to move, their rows differ.
class Alike {
 public:
  explicit Alike(const std::vector<SameCalls>& all) {
    for (const SameCalls& calls : all) {
      const Counted& some = calls.some();
      for (const std::int64_t bytes : {some.row.first, any_size}) {
        double& least = least_.try_emplace({kind_of(some), bytes}, calls.typical).first->second;
        least = std::min(least, calls.typical);
      }
    }
  }

  /// Of any call of this kind: at this one's size, and at any size.
  double least_at_its_size(const Counted& call) const { return least_.at({kind_of(call), call.row.first}); }
  double least(const Counted& call) const { return least_.at({kind_of(call), any_size}); }

 private:
  static constexpr std::int64_t any_size = -1;
  static std::string kind_of(const Counted& call) { return is_message(call.row.pattern) ? "" : call.name; }

  std::map<std::pair<std::string, std::int64_t>, double> least_;
};

// The longest that a call can take on any rank with no rank late, if the quickest rank takes `shortest`.
double longest_cost(const counters::Row& row, double shortest, double bytes) {
  const auto ranks = static_cast<double>(std::max<std::int64_t>(2, row.second));
  const double hops = std::ceil(std::log2(ranks));
  switch (row.pattern) {
    case counters::Pattern::synchronising:
      return (1.25 * shortest) + (hops * hop_seconds / 2);
    case counters::Pattern::tree:
      return ((2 + hops) * shortest) + (hops * hop_seconds);
    case counters::Pattern::chain:
      return ((1 + ranks) * shortest) + (hops * hop_seconds);
    case counters::Pattern::uneven:
      return (2 * shortest) + (hops * hop_seconds);
    default:
      return (2 * (shortest + (bytes * byte_seconds))) + hop_seconds;
  }
}

// All that one of its calls may move. A receive tells only how much it has room for.
double bytes_moved(const counters::Row& row, double largest_sent) {
  const auto own = static_cast<double>(row.first);
  if (!is_message(row.pattern)) return own * static_cast<double>(std::max<std::int64_t>(1, row.second));
  const double all = std::max(own, static_cast<double>(row.bytes) / static_cast<double>(row.timed));
  return own > largest_sent ? all * largest_sent / own : all;
}

struct Waiting {
  double seconds;
  /// The part that the samples do not show, as it lies in rare long calls.
  double unsampled_seconds;
};

Waiting waiting_in(const Counted& call, const SameCalls& same, const Alike& alike, double largest_sent) {
  const counters::Row& row = call.row;
  const double bytes = bytes_moved(row, largest_sent);
  double most = HUGE_VAL;
  if (is_message(row.pattern) || row.pattern == counters::Pattern::uneven || row.pattern == counters::Pattern::chain)
    most = alike.least(call) + (bytes * slowest_byte_seconds);
  if (is_message(row.pattern) && same.shortest.empty()) most = std::min(most, alike.least_at_its_size(call));

  // The first call often sets something up, and so stands for no other.
  const double others = std::max(1.0, static_cast<double>(call.samples.size()) - 1);
  const double weight = static_cast<double>(row.timed - 1) / others;
  double sampled = 0;
  double first_cost = 0;
  double costs = 0;
  double squares = 0;
  for_each_sample(call, [&](std::int64_t number, double seconds) {
    const auto shared = same.shortest.find(number);
    const double shortest =
        shared != same.shortest.end() ? shared->second : (same.shortest.empty() ? seconds : same.typical);
    const double cost = std::min(seconds, longest_cost(row, std::min(shortest, most), bytes));
    sampled += (number == 0 ? 1 : weight) * (seconds - cost);
    (number == 0 ? first_cost : costs) += cost;
    squares += number == 0 ? 0 : cost * cost;
  });
  constexpr double standard_errors = 3;
  const double error = std::sqrt(std::max(0.0, weight * (weight - 1) * (squares - (costs * costs / others))));
  const double seconds = std::max(0.0, (static_cast<double>(row.timed_ticks) * row.tick_seconds) - first_cost -
                                           (weight * costs) - (standard_errors * error));
  return {.seconds = seconds, .unsampled_seconds = std::max(0.0, seconds - sampled)};
}

}  // namespace

void find_time_for_late_ranks(std::vector<Counted>& rows) {
  double largest_sent = 0;
  for (const Counted* send : those_where(rows, &Counted::sends))
    largest_sent = std::max(largest_sent, static_cast<double>(send->row.first));
  const auto may_wait = [](const Counted& call) {
    return call.is_call() && !call.samples.empty() && call.row.second != 1;
  };
  const auto groups = grouped(those_where(rows, may_wait), [](const Counted* call) {
    return std::tuple(call->name, call->later_call, call->row.first, call->row.second);
  });
  const std::vector<SameCalls> all(groups.begin(), groups.end());
  const Alike alike(all);
  for (const SameCalls& same : all) {
    // Rare long calls that every rank has may be the same calls, and so nobody's fault.
    double common = HUGE_VAL;
    for (Counted* call : same.rows) {
      const Waiting waiting = waiting_in(*call, same, alike, largest_sent);
      call->late_seconds = waiting.seconds;
      common = std::min(common, waiting.unsampled_seconds);
    }
    for (Counted* call : same.rows) call->late_seconds -= same.rows.size() > 1 ? common : 0;
  }
}

}  // namespace teamtune
