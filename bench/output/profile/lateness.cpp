#include <fmt/format.h>

#include <algorithm>
#include <tuple>

#include "output/profile/profile.hpp"
#include "support/wording.hpp"

namespace teamtune {

Lateness::Lateness(const Profile& profile) {
  constexpr double least_share = 0.02;
  // Ending MPI varies by this much from rank to rank.
  constexpr double least_at_end = 0.02;
  const Gathered& gathered = profile.gathered;
  const auto time_of = &std::map<int, double>::value_type::second;
  const auto waits = gathered.by_rank(&Counted::is_mpi, [](const Counted& call) { return call.late_seconds; });
  if (waits.empty()) return;
  std::tie(waiting_rank, seconds) = *std::ranges::max_element(waits, {}, time_of);
  matters = seconds >= least_share * profile.exit.seconds;

  // A rank that is early and need not wait in a call, as in a reduction, makes up for that in MPI_Finalize.
  const auto in_mpi = gathered.by_rank(&Counted::is_mpi);
  for (const auto& [rank, own] : in_mpi) {
    if (matters && own < in_mpi.at(waiting_rank) - (seconds / 2)) late_ranks.push_back(rank);
  }
  std::ranges::stable_sort(late_ranks, {}, [&](int rank) { return in_mpi.at(rank); });

  const auto endings =
      gathered.by_rank([](const Counted& call) { return call.is_mpi() && call.name == "MPI_Finalize"; });
  if (endings.empty()) return;
  const auto [last_done, first_done] = std::ranges::minmax_element(endings, {}, time_of);
  first_done_rank = first_done->first;
  seconds_at_end = first_done->second - last_done->second;
  matters_at_end = seconds_at_end >= std::max(least_at_end, least_share * profile.exit.seconds);
}

std::string Lateness::text() const {
  if (late_ranks.empty()) return "the ranks take turns at being late";
  std::vector<std::string> numbers;
  std::ranges::transform(late_ranks, std::back_inserter(numbers), [](int rank) { return std::to_string(rank); });
  return fmt::format("rank {} waits for rank{} {}", waiting_rank, numbers.size() > 1 ? "s" : "", in_a_list(numbers));
}

}  // namespace teamtune
