#include "journal/merge.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <teamtune/errors.hpp>

#include "cli/commands.hpp"
#include "output/folder.hpp"
#include "output/summary.hpp"
#include "support/escape.hpp"
#include "table/entries.hpp"

namespace teamtune {
namespace {

std::ptrdiff_t problems_in_both(const Journal& a, const Journal& b) {
  return std::ranges::count_if(a.problems(), [&](const ProblemRecord& record) { return b.find(record.id) != nullptr; });
}

}  // namespace

int merge_command(CLI::App& app, const Arguments& arguments) {
  Arguments folders;
  std::string out;
  app.add_option("folders", folders, "Results folders, from any machines")->required();
  app.add_option("--out", out, "The folder to join them in")->required()->type_name("DIR");
  parse(app, arguments);

  // All are read first, so that one bad folder leaves `out` as it was.
  JournalWriter joined("/dev/null");
  joined.start("merge");
  std::ptrdiff_t repeated = 0;
  for (const std::string& folder : folders) {
    const Journal source = read_journal(journal_in(folder));
    if (source.started().empty()) throw InputError(journal_in(folder).string() + " is empty; run that part again");
    repeated += problems_in_both(source, joined.state());
    merge_into(joined, source);
  }

  prepare_folder(out);
  JournalWriter journal(std::filesystem::path(out) / "journal.jsonl");
  journal.claim();
  journal.acquire();
  journal.start("merge");
  if (repeated > 0)
    fmt::print(
        stderr,
        "note: {} problems were measured again on the same machine; for a config in both, the run named first stands\n",
        repeated);
  const auto known = problems_in_both(joined.state(), journal.state());
  const auto kept = update_from(journal, joined.state());
  if (known > std::ssize(kept))
    fmt::print(stderr, "note: {} problems were in {} already; the runs named now stand\n", known - std::ssize(kept),
               out);
  for (const ProblemId& id : kept) {
    fmt::print(stderr,
               "note: {} keeps the winner and the times that {} had, which the runs named did not challenge; "
               "to drop them, merge into a new folder\n",
               id.text(), out);
  }
  for (const Entry& entry : outdated_entries(journal.state())) {
    fmt::print(stderr,
               "note: {}: the winner of an older build is left out, as a newer one found it wrong or never tried it\n",
               printable(entry.id.text()));
  }
  write_outputs(out, journal.state());

  std::vector<const ProblemRecord*> records;
  for (const ProblemRecord& record : journal.state().problems()) records.push_back(&record);
  fmt::print("{}{}", summarize(journal.state(), records), where_results_are(out));
  return 0;
}

}  // namespace teamtune
