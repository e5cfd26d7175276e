#include "runtime/online/online_progress.hpp"

#include <fmt/format.h>

#include <cstdlib>
#include <map>
#include <mutex>
#include <set>
#include <teamtune/escape.hpp>

#include "platform/clock.hpp"
#include "support/files.hpp"
#include "support/json.hpp"
#include "support/warn.hpp"
#include "table/table_file.hpp"

namespace teamtune {
namespace {

std::filesystem::path progress_file(const OnlineProblem& problem) {
  return link_target(problem.table).string() + ".progress";
}

std::string progress_key(const OnlineProblem& problem) { return problem.machine + ' ' + problem.name; }

Json read_progress_file(const std::filesystem::path& file) {
  constexpr const char* format = "teamtune-progress";
  if (!std::filesystem::exists(file)) return {{"format", format}, {"version", 1}, {"searches", Json::object()}};
  const std::string text = read_file(file);
  return in_file(file.string(), [&] {
    Json document = parse_json(text);
    if (!document.is_object() || document.value("format", "") != format || document.at("version") != 1)
      throw InputError("this is not teamtune's progress file");
    return document;
  });
}

std::optional<OnlineProgress> progress_in(const Json& document, const OnlineProblem& problem,
                                          const std::string& space) {
  return in_file(progress_file(problem).string(), [&]() -> std::optional<OnlineProgress> {
    const Json search = document.at("searches").value(progress_key(problem), Json::object());
    if (search.value("space", "") != space) return std::nullopt;
    OnlineProgress progress{.space = space, .start = search.at("start")};
    for (const Json& launch : search.at("launches"))
      progress.launches.push_back({.config = launch.at(0), .seconds = launch.at(1)});
    return progress;
  });
}

// Takes the problem out when there is no progress. False, with a warning, when the file cannot be changed.
bool save_progress(const OnlineProblem& problem, const OnlineProgress* progress) {
  if (problem.table.empty()) return false;
  try {
    const Descriptor lock = lock_table(problem.table);
    const std::filesystem::path file = progress_file(problem);
    Json document = read_progress_file(file);
    Json& searches = document.at("searches");
    if (progress == nullptr) {
      searches.erase(progress_key(problem));
    } else {
      // Another program may be further along.
      const auto saved = progress_in(document, problem, progress->space);
      if (saved && saved->launches.size() > progress->launches.size()) return true;
      Json launches = Json::array();
      for (const OnlineLaunch& launch : progress->launches) launches.push_back({launch.config, launch.seconds});
      searches[progress_key(problem)] = {
          {"space", progress->space}, {"start", progress->start}, {"launches", launches}};
    }
    if (searches.empty()) {
      std::filesystem::remove(file);
    } else {
      replace_file(file, [&](std::ostream& out) { out << dump(document) << '\n'; });
    }
    return true;
  } catch (const std::exception& error) {
    warn_once(fmt::format("online tuning cannot save its progress: {}", error.what()));
    return false;
  }
}

struct Unsettled {
  OnlineProgress progress;
  std::size_t configs = 0;
  double saved_at = seconds_now();
};

struct UnsettledSearches {
  std::mutex mutex;
  std::map<OnlineProblem, Unsettled> all;
};

void leave_unsettled_searches();

// Never destroyed, since a tuner may be static too.
UnsettledSearches& unsettled_searches() {
  static auto* const searches = (std::atexit(leave_unsettled_searches), new UnsettledSearches);
  return *searches;
}

void leave_unsettled_searches() {
  const std::scoped_lock lock(unsettled_searches().mutex);
  for (const auto& [problem, search] : unsettled_searches().all) {
    std::set<std::size_t> tried;
    for (const OnlineLaunch& launch : search.progress.launches) tried.insert(launch.config);
    const char* unsaved = problem.table.empty() ? "set TEAMTUNE_TABLE, and the next run goes on from such a point"
                                                : "the next run starts again";
    fmt::print(stderr, "teamtune: {}: not settled after {} timed launches, of {} of its {} configs; {}\n",
               printable(problem.name), search.progress.launches.size(), tried.size(), search.configs,
               save_progress(problem, &search.progress) ? "the next run goes on from there" : unsaved);
  }
}

}  // namespace

std::optional<RecalledProgress> recall_progress(const OnlineProblem& problem, const std::string& space) {
  if (problem.table.empty()) return std::nullopt;
  const std::scoped_lock lock(unsettled_searches().mutex);
  const auto ours = unsettled_searches().all.find(problem);
  if (ours != unsettled_searches().all.end() && ours->second.progress.space == space)
    return RecalledProgress{.progress = ours->second.progress, .is_from_file = false};
  try {
    if (auto saved = progress_in(read_progress_file(progress_file(problem)), problem, space))
      return RecalledProgress{.progress = std::move(*saved), .is_from_file = true};
  } catch (const std::exception& error) {
    warn_once(fmt::format("online tuning starts again at every run until this file is removed: {}", error.what()));
  }
  return std::nullopt;
}

void note_progress(const OnlineProblem& problem, const OnlineProgress& progress, std::size_t configs) {
  const std::scoped_lock lock(unsettled_searches().mutex);
  Unsettled& search = unsettled_searches().all[problem];
  search.progress = progress;
  search.configs = configs;
  if (seconds_now() < search.saved_at + 1) return;
  save_progress(problem, &progress);
  search.saved_at = seconds_now();
}

void end_progress(const OnlineProblem& problem, bool is_winner_saved) {
  const std::scoped_lock lock(unsettled_searches().mutex);
  unsettled_searches().all.erase(problem);
  if (is_winner_saved) save_progress(problem, nullptr);
}

}  // namespace teamtune
