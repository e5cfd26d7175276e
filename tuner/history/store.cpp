#include "history/store.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <ostream>
#include <random>

#include "compare/launch_files.hpp"
#include "support/files.hpp"
#include "support/json.hpp"
#include "support/text.hpp"

namespace teamtune {
namespace {

namespace fs = std::filesystem;

constexpr const char* launches_folder = "launches";

// None where there is no such folder.
std::vector<fs::path> stored_entries(const fs::path& folder) {
  std::error_code unknown;
  const fs::file_status status = fs::status(folder, unknown);
  return fs::status_known(status) && !fs::is_directory(status) ? std::vector<fs::path>() : visible_entries(folder);
}

bool are_same_launch(const StoredLaunch& a, const StoredLaunch& b) {
  return a.results.date == b.results.date && a.commit.name == b.commit.name && a.machine_name == b.machine_name &&
         std::ranges::equal(a.results.observations, b.results.observations, {}, &Observation::seconds,
                            &Observation::seconds) &&
         a.results.program == b.results.program && a.results.machine == b.results.machine &&
         std::ranges::equal(a.results.observations, b.results.observations, {}, &Observation::name, &Observation::name);
}

// False when it is there already.
bool add_once(StoredLaunch launch, std::vector<StoredLaunch>& launches) {
  if (std::ranges::any_of(launches, [&](const StoredLaunch& other) { return are_same_launch(launch, other); }))
    return false;
  launches.push_back(std::move(launch));
  return true;
}

// Two jobs may have added one launch at once.
std::vector<StoredLaunch> launches_of_commit(const fs::path& folder) {
  std::vector<StoredLaunch> launches;
  for (const fs::path& file : stored_entries(folder)) {
    if (file.extension() != ".json") continue;
    const Bulk<char> text = read_plain_file(file);
    add_once(in_file(file.string(), [&] { return decode_stored_launch({text.data(), text.size()}); }), launches);
  }
  return launches;
}

}  // namespace

std::size_t add_to_store(const fs::path& store, std::vector<StoredLaunch> launches) {
  constexpr std::size_t longest_name = 200;
  for (const char* name : {"journal.jsonl", "profile.json"}) {
    if (fs::exists(store / name) || fs::is_regular_file(store))
      throw InputError(store.string() + " is a launch and no history; name the history's folder first");
  }
  const fs::path folder =
      store / launches_folder / percent_encoded(launches.front().commit.name, "-_").substr(0, longest_name);
  std::vector<StoredLaunch> known = launches_of_commit(folder);
  if (std::error_code error; !fs::create_directories(folder, error) && error)
    throw InputError(fmt::format("cannot create {}: {}", folder.string(), error_text(error)));
  std::random_device random;
  std::size_t added = 0;
  for (StoredLaunch& launch : launches) {
    if (!add_once(std::move(launch), known)) continue;
    replace_file(folder / fmt::format("{:08x}{:08x}.json", random(), random()),
                 [&](std::ostream& out) { out << encode_stored_launch(known.back()); });
    ++added;
  }
  return added;
}

std::vector<StoredLaunch> read_store(const fs::path& store) {
  std::vector<StoredLaunch> all;
  for (const fs::path& folder : stored_entries(store / launches_folder))
    std::ranges::move(launches_of_commit(folder), std::back_inserter(all));
  if (all.empty())
    throw InputError(fmt::format("{} holds no history; teamtune history add puts launches there", store.string()));
  return all;
}

}  // namespace teamtune
