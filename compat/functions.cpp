// Released functions that take no roles.

#include <algorithm>
#include <teamtune/online_search.hpp>
#include <teamtune/standing.hpp>

#include "first_release.hpp"
#include "measure/verdict.hpp"
#include "search/guided_search.hpp"
#include "table/ceiling.hpp"

namespace teamtune {

Verdict decide(const Confirmation& confirmation, const Settings& default_config) {
  ProblemRecord record({});
  record.default_config = default_config;
  record.confirmation = confirmation;
  return static_cast<const Verdict&>(decide(record));
}

std::unique_ptr<Search> guided_search(const Space& space, const std::vector<Settings>& starts, std::uint64_t seed) {
  return guided_search(space, starts, seed, first_release::search_roles(space));
}

std::unique_ptr<Search> challenge(const Space& space, const TableRow& entry, std::size_t challengers,
                                  std::uint64_t seed) {
  return challenge(space, entry, challengers, seed, first_release::search_roles(space));
}

double triad_bandwidth(const Journal& journal, const std::string& machine) {
  const std::vector<Ceiling> ceilings = ceilings_of(journal, machine);
  return ceilings.empty() ? 0 : std::ranges::max(ceilings, {}, &Ceiling::bytes).bytes_per_second;
}

}  // namespace teamtune
