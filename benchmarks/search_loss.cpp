// How far the winners of some searches are from the best config known: search_loss SWEEP_FOLDER TUNE_FOLDER...
// The best known is the fastest of all their winners and the sweep's, timed side by side.

#include <cstdio>

#include "platform/runtime.hpp"
#include "side_by_side.hpp"

namespace teamtune::benchmarks {
namespace {

void print_losses(const Entry& swept, const std::vector<Journal>& searches) {
  std::vector<Settings> winners{swept.best.config};
  std::vector<std::size_t> places;
  for (const Journal& journal : searches) {
    const auto record = std::ranges::find_if(journal.problems(), [&](const ProblemRecord& one) {
      return one.id.workload == swept.id.workload && one.id.problem == swept.id.problem;
    });
    const auto entry = record != journal.problems().end() ? make_entry(journal, *record) : std::nullopt;
    if (!entry) throw InputError("a search has no winner for " + swept.id.text());
    places.push_back(std::ranges::find(winners, entry->best.config) - winners.begin());
    if (places.back() == winners.size()) winners.push_back(entry->best.config);
  }
  const auto samples = side_by_side(swept, winners);
  const auto best = std::ranges::min_element(samples, {}, [](const auto& one) { return typical(one); });
  const auto loss = [&](std::size_t place) { return 100 * ((typical(samples[place]) / typical(*best)) - 1); };
  const std::size_t worst = std::ranges::max(places, {}, loss);
  std::printf("%s: %td of %zu within 1%%, the sweep %+.1f%%, worst %+.1f%%", swept.id.text().c_str(),
              std::ranges::count_if(places, [&](std::size_t place) { return loss(place) <= 1; }), places.size(),
              loss(0), loss(worst));
  print_interval(estimate_speedup({samples[worst], Trim::fifths}, {*best, Trim::fifths}).interval());
  std::fflush(stdout);
}

}  // namespace
}  // namespace teamtune::benchmarks

int main(int argc, char** argv) {
  using namespace teamtune;
  return benchmarks::report_errors([&] {
    if (argc < 3 || benchmarks::has_flag(argc, argv))
      throw InputError("usage: search_loss SWEEP_FOLDER TUNE_FOLDER...");
    const Runtime runtime({});
    const Journal sweep = read_journal(journal_in(argv[1]));
    std::vector<Journal> searches;
    for (int i = 2; i < argc; ++i) searches.push_back(read_journal(journal_in(argv[i])));
    for (const ProblemRecord& record : sweep.problems()) {
      if (const auto entry = make_entry(sweep, record)) benchmarks::print_losses(*entry, searches);
    }
  });
}
