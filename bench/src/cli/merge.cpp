#include "cli/merge.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <teamtune/errors.hpp>
#include <teamtune/merge.hpp>

#include "output/folder.hpp"
#include "output/summary.hpp"

namespace teamtune {

void merge_folders(const std::vector<std::string>& folders, const std::filesystem::path& out) {
  // All are read first, so that one bad folder leaves `out` as it was.
  std::vector<Journal> sources;
  sources.reserve(folders.size());
  for (const std::string& folder : folders) {
    sources.push_back(read_journal(journal_in(folder)));
    if (sources.back().started().empty())
      throw InputError(journal_in(folder).string() + " is empty; run that part again");
  }

  prepare_folder(out);
  JournalWriter journal(out / "journal.jsonl");
  journal.claim();
  journal.acquire();
  journal.start("merge");
  std::ptrdiff_t repeated = 0;
  for (const Journal& source : sources) {
    repeated += std::ranges::count_if(
        source.problems(), [&](const ProblemRecord& record) { return journal.state().find(record.id) != nullptr; });
    merge_into(journal, source);
  }
  if (repeated > 0)
    fmt::print(
        stderr,
        "note: {} problems were measured again on the same machine; for a config in both, the run named first stands\n",
        repeated);
  write_outputs(out, journal.state());

  std::vector<const ProblemRecord*> records;
  for (const ProblemRecord& record : journal.state().problems()) records.push_back(&record);
  fmt::print("{}{}", summarize(journal.state(), records), where_results_are(out));
}

}  // namespace teamtune
