#include "platform/node/saved_files.hpp"

#include <fmt/format.h>

#include <array>
#include <fstream>
#include <functional>
#include <teamtune/errors.hpp>

#include "platform/node/run_tree.hpp"
#include "support/escape.hpp"
#include "support/files.hpp"

namespace teamtune {
namespace {

namespace fs = std::filesystem;

// The paths, each ended by a null byte. It is there only while the copies are whole and the real files may not be.
fs::path list_of_saved(const fs::path& folder) { return folder / "saved.list"; }

fs::path saved_copy(const fs::path& folder, const std::string& file) { return folder.string() + "/saved" + file; }

// Into the same inode, so that hard links and the owner stay.
void copy_with_time(const fs::path& from, const fs::path& to) {
  fs::create_directories(to.parent_path());
  if (!fs::is_regular_file(fs::symlink_status(to))) fs::remove(to);
  if (!has_same_content(from, to)) fs::copy_file(from, to, fs::copy_options::overwrite_existing);
  std::error_code not_the_owner;
  fs::permissions(to, fs::status(from).permissions(), not_the_owner);
  fs::last_write_time(to, fs::last_write_time(from), not_the_owner);
}

void for_each_saved(const std::vector<std::string>& files, const std::string& purpose,
                    const std::function<void(const std::string&)>& act) {
  for (const std::string& file : files) {
    try {
      act(file);
    } catch (const fs::filesystem_error& error) {
      throw RunError(fmt::format("cannot {} {}: {}", purpose, printable(file), error_text(error.code())));
    }
  }
}

std::vector<std::string> saved_paths(const fs::path& folder) {
  std::vector<std::string> files;
  std::ifstream list(list_of_saved(folder));
  for (std::string file; std::getline(list, file, '\0');) files.push_back(file);
  return files;
}

}  // namespace

void with_saved_files(const std::vector<std::string>& files, const fs::path& folder, const std::function<void()>& run) {
  for_each_saved(files, "save a copy of", [&](const std::string& file) {
    if (fs::exists(file)) copy_with_time(file, saved_copy(folder, file));
  });
  replace_file(list_of_saved(folder), [&](std::ostream& out) {
    for (const std::string& file : files) out << file << '\0';
  });
  try {
    run();
    for_each_saved(files, "keep what the command made of", [&](const std::string& file) {
      if (fs::is_regular_file(file)) copy_with_time(file, written_place(folder, file));
    });
    restore_saved_files(folder);
  } catch (...) {
    try {
      restore_saved_files(folder);
    } catch (const RunError& error) {
      fmt::print(stderr, "error: {}; its copy stays in {}\n", error.what(), folder.string());
    }
    throw;
  }
}

bool has_saved_files(const std::filesystem::path& folder) {
  std::error_code absent;
  return fs::exists(list_of_saved(folder), absent);
}

void restore_saved_files(const std::filesystem::path& folder) {
  for_each_saved(saved_paths(folder), "put back", [&](const std::string& file) {
    const fs::path copy = saved_copy(folder, file);
    if (fs::exists(copy)) return copy_with_time(copy, file);
    fs::remove(file);
  });
  std::error_code ignored;
  fs::remove(list_of_saved(folder), ignored);
}

void recover_saved_files(const std::filesystem::path& folder) {
  for_each_saved(saved_paths(folder), "put back", [&](const std::string& file) {
    if (!fs::is_regular_file(file) || has_same_content(file, saved_copy(folder, file))) return;
    std::string aside = file + ".cut-off";
    while (fs::exists(fs::symlink_status(aside))) aside += '~';
    copy_with_time(file, aside);
    fmt::print(stderr, "note: {} is put back as it was before a teamtune that was killed; what it held is in {}\n",
               printable(file), printable(aside));
  });
  restore_saved_files(folder);
}

bool has_same_content(const std::filesystem::path& a, const std::filesystem::path& b) {
  std::error_code absent;
  if (!fs::is_regular_file(a, absent) || !fs::is_regular_file(b, absent) || fs::file_size(a) != fs::file_size(b))
    return false;
  constexpr std::streamsize block = 1 << 16;
  std::array<std::ifstream, 2> files{std::ifstream(a, std::ios::binary), std::ifstream(b, std::ios::binary)};
  std::array<std::string, 2> blocks{std::string(block, '\0'), std::string(block, '\0')};
  while (files[0] && files[1] && blocks[0] == blocks[1]) {
    files[0].read(blocks[0].data(), block);
    files[1].read(blocks[1].data(), block);
  }
  return files[0].eof() && files[1].eof() && blocks[0] == blocks[1];
}

}  // namespace teamtune
