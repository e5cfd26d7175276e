#include "table/ceiling.hpp"

#include <algorithm>

#include "journal/roles.hpp"
#include "table/table.hpp"

namespace teamtune {

std::vector<Ceiling> ceilings_of(const Journal& journal, const std::string& machine) {
  std::vector<Ceiling> ceilings;
  for (const ProblemRecord& record : journal.problems()) {
    const double bytes = record.work.bytes;
    if (record.id.machine != machine || bytes <= 0 || !roles_of(record).is_ceiling) continue;
    if (const auto entry = make_entry(journal, record))
      ceilings.push_back(
          {.workload = record.id.workload, .bytes = bytes, .bytes_per_second = bytes / entry->best.seconds});
  }
  return ceilings;
}

const Ceiling* ceiling_for(const std::vector<Ceiling>& ceilings, double bytes) {
  // Past the last cache of most devices, bandwidth changes little with size.
  constexpr double in_memory = 256 << 20;
  const Ceiling* nearest = nullptr;
  double least = 0;
  for (const Ceiling& ceiling : ceilings) {
    const auto [smaller, larger] = std::minmax(bytes, ceiling.bytes);
    const bool is_near = larger <= smaller * (smaller >= in_memory ? 8 : 2);
    if (is_near && (nearest == nullptr || larger / smaller <= least)) {
      nearest = &ceiling;
      least = larger / smaller;
    }
  }
  return nearest;
}

}  // namespace teamtune
