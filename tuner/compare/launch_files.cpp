#include "compare/launch_files.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cctype>
#include <fstream>
#include <set>
#include <teamtune/errors.hpp>

#include "compare/launch_results.hpp"
#include "recorded/unpacked_file.hpp"
#include "support/json.hpp"

namespace teamtune {
namespace {

using Path = std::filesystem::path;

bool is_json_file(const Path& path) {
  std::string name = path.filename();
  std::ranges::transform(name, name.begin(), [](unsigned char letter) { return std::tolower(letter); });
  return (name.ends_with(".json") || name.ends_with(".json.gz")) && !std::filesystem::is_directory(path);
}

std::string start_of(const Path& file) {
  std::string text(std::size_t{64} << 10, '\0');
  std::ifstream in(file, std::ios::binary);
  text.resize(in.read(text.data(), std::ssize(text)).gcount());
  return text;
}

bool mentions_benchmarks(const std::string& text) {
  return text.find("\"benchmarks\"") != std::string::npos || has_own_launch_format(text);
}

bool is_other_json(const Path& file) {
  try {
    const std::string text = read_unpacked(file);
    return !mentions_benchmarks(text) && is_json(text);
  } catch (const InputError&) {
    return false;
  }
}

// Why a file is no launch: null when it is one, and empty when nobody would take it for one. A file that is damaged
// counts as a launch, and so gets its error if it is used.
const char* why_no_launch(const Path& file, const std::vector<Path>& earlier) {
  const std::string start = std::filesystem::is_regular_file(file) ? start_of(file) : "";
  if (!is_json_file(file))
    return mentions_benchmarks(start) && start.find("\"context\"") != std::string::npos
               ? "its name does not end in .json; name it too to use it"
               : "";
  if (!start.empty() && !mentions_benchmarks(start) && is_other_json(file))
    return file.filename() == "table.json" ? "" : "it has no benchmarks";
  if (file.extension() == ".gz" && std::ranges::count(earlier, Path(file).replace_extension()) > 0)
    return "it also lies there unpacked";
  std::error_code broken;
  const bool repeats_one =
      std::filesystem::is_symlink(file) &&
      std::filesystem::equivalent(std::filesystem::canonical(file, broken).parent_path(), file.parent_path(), broken) &&
      is_json_file(std::filesystem::canonical(file, broken));
  return repeats_one ? "it is a link to another launch there" : nullptr;
}

bool is_results_folder(const Path& path) {
  return std::filesystem::exists(path / "journal.jsonl") || std::filesystem::exists(path / "results.json");
}

void take_file(const Path& file, LaunchFiles& found) {
  const char* why = why_no_launch(file, found.files);
  // It may be a copy of the run's own results.
  if (why == nullptr && std::filesystem::exists(file.parent_path() / "journal.jsonl"))
    why = "it lies in the folder of a teamtune run; name it too to use it";
  if (why == nullptr) {
    found.files.push_back(file);
  } else if (*why != '\0') {
    found.left_out.emplace_back(file, why);
  }
}

void take_all(const LaunchFiles& more, LaunchFiles& found) {
  std::ranges::copy(more.files, std::back_inserter(found.files));
  std::ranges::copy(more.left_out, std::back_inserter(found.left_out));
}

LaunchFiles launches_in(const Path& folder, int levels_left) {
  LaunchFiles found;
  const bool has_results = is_results_folder(folder);
  if (has_results) found.files.push_back(folder / "results.json");
  std::vector<Path> subfolders;
  for (const Path& entry : visible_entries(folder)) {
    if (!has_results && is_results_folder(entry)) {
      take_all(launches_in(entry, levels_left), found);
    } else if (std::filesystem::is_directory(entry)) {
      subfolders.push_back(entry);
    } else if (entry.filename() != "results.json") {
      take_file(entry, found);
    }
  }
  // Beside a folder's own launches, a subfolder may as well hold those of another build.
  const bool has_own = !found.files.empty();
  for (const Path& subfolder : subfolders) {
    if (levels_left == 0) {
      found.left_out.emplace_back(subfolder, "it lies too deep; name it too if it has launches");
      continue;
    }
    LaunchFiles below;
    try {
      below = launches_in(subfolder, levels_left - 1);
    } catch (const std::runtime_error&) {
      if (!has_own) throw;
      found.left_out.emplace_back(subfolder, "it cannot be read");
    }
    if (has_own && !below.files.empty()) {
      found.left_out.emplace_back(subfolder, "the folder above has launches; name it too to use it");
    } else {
      take_all(below, found);
    }
  }
  return found;
}

}  // namespace

std::vector<Path> visible_entries(const Path& folder) {
  std::error_code error;
  std::vector<Path> entries(std::filesystem::directory_iterator(folder, error), {});
  if (error) throw InputError(fmt::format("cannot read {}: {}", folder.string(), error.message()));
  std::erase_if(entries, [](const Path& entry) { return entry.filename().string().starts_with('.'); });
  std::ranges::sort(entries);
  return entries;
}

LaunchFiles find_launch_files(const std::vector<std::string>& paths) {
  // Also ends a loop of links.
  constexpr int most_levels = 3;
  LaunchFiles all;
  std::set<Path> seen;
  for (const std::string& path : paths) {
    const LaunchFiles found =
        std::filesystem::is_directory(path) ? launches_in(path, most_levels) : LaunchFiles{{path}, {}};
    if (found.files.empty())
      throw InputError(path + " holds no .json file with benchmarks, no profile and no results folder");
    for (const Path& file : found.files) {
      // A pipe has no canonical name.
      std::error_code unnamed;
      const auto name = std::filesystem::canonical(file, unnamed);
      if (!unnamed && !seen.insert(name).second)
        throw InputError(file.string() + " is given twice on one side, which would count one launch as two");
      all.files.push_back(file);
    }
    std::ranges::copy(found.left_out, std::back_inserter(all.left_out));
  }
  std::erase_if(all.left_out, [&](const auto& left) {
    return std::ranges::any_of(paths, [&](const std::string& path) {
      std::error_code absent;
      return std::filesystem::equivalent(left.first, path, absent);
    });
  });
  return all;
}

}  // namespace teamtune
