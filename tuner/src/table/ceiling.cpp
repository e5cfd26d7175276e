#include "table/ceiling.hpp"

#include "journal/roles.hpp"

namespace teamtune {

Ceiling ceiling_of(const Journal& journal, const std::string& machine) {
  Ceiling ceiling;
  double bytes = 0;
  for (const ProblemRecord& record : journal.problems()) {
    if (record.id.machine != machine || record.work.bytes <= bytes || !roles_of(record).is_ceiling) continue;
    if (const auto entry = make_entry(journal, record)) {
      bytes = record.work.bytes;
      ceiling = {.workload = record.id.workload, .bytes_per_second = bytes / entry->best.seconds};
    }
  }
  return ceiling;
}

}  // namespace teamtune
