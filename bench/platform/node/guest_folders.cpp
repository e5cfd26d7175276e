#include "platform/node/guest_folders.hpp"

#include <fcntl.h>
#include <fmt/format.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <fstream>
#include <teamtune/errors.hpp>

#include "platform/node/places.hpp"
#include "platform/node/private_folder.hpp"
#include "platform/node/run_tree.hpp"
#include "support/launched.hpp"

namespace teamtune {

namespace fs = std::filesystem;

std::filesystem::path own_note(const std::filesystem::path& hosts_folder, const char* prefix) {
  return hosts_folder / (prefix + std::string(HostName().view()));
}

std::filesystem::path GuestFolders::own_folder_in(const std::filesystem::path& parent) {
  const fs::path folder = parent / (hosts_folder_.filename().string() + "-guest");
  if (folders_.empty() || folders_.back() != folder) remove_leftovers(parent);
  // The last agent of another launch may be removing it.
  for (struct stat lock{}; true;) {
    if ((::mkdir(folder.c_str(), S_IRWXU) != 0 && errno != EEXIST) || (fs::exists(folder) && !is_own_folder(folder)))
      throw RunError(fmt::format("cannot keep a run's files in {}: {}", parent.string(), system_error_text()));
    if (!folders_.empty()) break;
    lock_ = Descriptor(::open((folder / "guests").c_str(), O_RDWR | O_CREAT | O_CLOEXEC, 0600));
    if (lock_.get() < 0 && errno == ENOENT) continue;
    if (::flock(lock_.get(), LOCK_SH) != 0 || ::fstat(lock_.get(), &lock) != 0 || lock.st_nlink > 0) break;
  }
  std::error_code is_there;
  fs::create_symlink(hosts_folder_, folder / run_link, is_there);
  return folders_.emplace_back(folder);
}

GuestFolders::GuestFolders(RunRules& rules) : hosts_folder_(rules.latest(view::hosts_folder)) {
  const auto first = std::ranges::find(rules.items, view::run_folder, &RunRules::Item::rule);
  if (first == rules.items.end()) return;
  if (!is_own_folder(hosts_folder_)) {
    // Each rank will give up as it starts, and a view would only have the daemon make the folders.
    std::erase_if(rules.items, [](const RunRules::Item& item) { return item.rule == view::run_folder; });
    return;
  }
  Places places(first->text);
  const std::vector<fs::path> own_places = node_folders();
  const auto serve_here = [&](view::Rule rule, const fs::path& path, fs::path parent) {
    if (!is_writable_folder(parent)) parent = own_places.at(0);
    const fs::path same = places.folder_beside(parent);
    places.serve(rule, path, same.empty() ? own_folder_in(parent) : same);
  };
  RunRules others;
  fs::path folder;
  for (const auto& [rule, text] : rules.items) {
    if (rule == view::run_folder) {
      folder = text;
    } else if (rule != view::served_mount && rule != view::served_path) {
      others.add(rule, text);
    } else if (is_own_folder(folder) &&
               (rule == view::served_mount || places.mount_of(text) == places.mount_of(folder))) {
      places.serve(rule, text, folder);
    } else {
      serve_here(rule, text, rule == view::served_path ? fs::path(text) : folder.parent_path());
    }
  }
  for (const fs::path& place : own_places) {
    if (std::ranges::count(rules.items, place.string(), &RunRules::Item::text) == 0)
      serve_here(view::served_path, place, place);
  }
  rules = others;
  rules.add(places.rules());
  if (folders_.empty()) return;
  std::ofstream note(own_note(hosts_folder_, view::folders_note), std::ios::app);
  for (const fs::path& each : folders_) note << each.string() << '\0';
}

void GuestFolders::leave(bool is_unwanted) {
  if (folders_.empty() || ::flock(lock_.get(), LOCK_EX | LOCK_NB) != 0) return;
  if (!is_unwanted && std::ranges::any_of(folders_, has_changes)) return;
  std::error_code is_gone;
  fs::remove(own_note(hosts_folder_, view::folders_note), is_gone);
  std::for_each(folders_.rbegin(), folders_.rend(), remove_by_force);
}

void remove_guest_folders(const std::filesystem::path& hosts_folder, bool collects) {
  const fs::path note = own_note(hosts_folder, view::folders_note);
  std::ifstream list(note);
  for (std::string folder; std::getline(list, folder, '\0');) {
    if (collects && has_changes(folder)) copy_written(folder, own_note(hosts_folder, view::collected_folder));
    remove_by_force(folder);
  }
  list.close();
  std::error_code is_gone;
  fs::remove(note, is_gone);
}

}  // namespace teamtune
