// What nearest-size lookup loses against tuning each size directly: nearest_loss GRID_FOLDER DIRECT_FOLDER
// Also times a repeated lookup.

#include <chrono>
#include <cstdio>
#include <teamtune/detail/apply.hpp>

#include "platform/runtime.hpp"
#include "side_by_side.hpp"
#include "table/table.hpp"

namespace teamtune::benchmarks {
namespace {

void time_lookup(const Table& grid) {
  constexpr int repeats = 10'000'000;
  std::size_t found = 0;
  const auto start = std::chrono::steady_clock::now();
  for (int i = 0; i < repeats; ++i)
    found += grid.lookup("gemv", {{"rows", 5000 + (i % 16)}, {"cols", 300}, {"layout", "right"}}).config.size();
  const double seconds = std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
  std::printf("a repeated lookup of gemv (%s): %.0f ns\n", found > 0 ? "found" : "not in the table",
              1e9 * seconds / repeats);
}

void measure_losses(const std::string& grid_folder, const std::string& direct_folder) {
  const Runtime runtime({});
  const Table grid(grid_folder, this_device(), OnError::raise);
  const Journal journal = read_journal(journal_in(direct_folder));
  std::vector<double> losses;
  for (const ProblemRecord& record : journal.problems()) {
    const auto entry = make_entry(journal, record);
    if (!entry) continue;
    const auto samples =
        side_by_side(*entry, {entry->best.config}, grid.find(record.id.workload, record.id.problem).config);
    const Ratio ratio = estimate_speedup({samples[1], Trim::fifths}, {samples[0], Trim::fifths}).interval();
    losses.push_back(100 * (ratio.value - 1));
    std::printf("%s: %+.1f%%", record.id.text().c_str(), losses.back());
    print_interval(ratio);
  }
  if (losses.empty()) throw InputError(direct_folder + " has no winners");
  std::printf("mean loss %.1f%%, worst %.1f%%, over %zu problems\n",
              std::accumulate(losses.begin(), losses.end(), 0.0) / static_cast<double>(losses.size()),
              *std::max_element(losses.begin(), losses.end()), losses.size());
  time_lookup(grid);
}

}  // namespace
}  // namespace teamtune::benchmarks

int main(int argc, char** argv) {
  return teamtune::benchmarks::report_errors([&] {
    if (argc != 3 || teamtune::benchmarks::has_flag(argc, argv))
      throw teamtune::InputError("usage: nearest_loss GRID_FOLDER DIRECT_FOLDER");
    teamtune::benchmarks::measure_losses(argv[1], argv[2]);
  });
}
