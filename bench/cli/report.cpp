#include <fmt/format.h>

#include <deque>
#include <set>
#include <teamtune/errors.hpp>
#include <teamtune/report.hpp>

#include "cli/commands.hpp"
#include "cli/judging.hpp"
#include "compare/launch_files.hpp"
#include "output/folder.hpp"
#include "output/profile/side_by_side.hpp"
#include "recorded/unpacked_file.hpp"
#include "support/files.hpp"

namespace teamtune {
namespace {

// Folders are known by their names, or by their paths where two names are equal.
std::vector<ReportedRun> read_runs(const Arguments& paths, std::deque<Journal>& journals) {
  std::vector<ReportedRun> runs;
  std::set<std::filesystem::path> files;
  std::set<std::string> names;
  Arguments kept;
  for (const std::string& path : paths) {
    const std::filesystem::path file = journal_in(path);
    if (file != path && std::filesystem::exists(path) && !std::filesystem::exists(file))
      throw InputError(fmt::format("a report is made from a run's journal, and there is no {}", file.string()));
    const Journal& journal = journals.emplace_back(read_journal(file));
    // A shard may have been dealt no problem.
    if (journal.problems().empty()) continue;
    if (!files.insert(std::filesystem::weakly_canonical(file)).second) throw InputError(path + " is given twice");
    runs.push_back(reported_run(file.has_parent_path() ? file.parent_path() : ".", journal));
    names.insert(runs.back().name);
    kept.push_back(path);
  }
  if (runs.empty()) throw InputError(journal_in(paths.front()).string() + " has no measurements");
  if (runs.size() < paths.size())
    fmt::print(stderr, "note: {} of the runs have no measurements, and are left out\n", paths.size() - runs.size());
  for (std::size_t i = 0; i < runs.size() && names.size() < runs.size(); ++i) runs[i].name = kept[i];
  return runs;
}

void write_specs(const std::filesystem::path& folder, const std::vector<ReportedRun>& runs) {
  create_writable_folder(folder);
  for (const SpecFile& spec : chart_specs(runs))
    replace_file(folder / (spec.name + ".vl.json"), [&](std::ostream& out) { out << spec.text; });
}

bool holds_profiles(const std::filesystem::path& path) try {
  const bool may_hold = std::filesystem::is_directory(path)
                            ? !std::filesystem::exists(journal_in(path))
                            : std::filesystem::is_regular_file(path) && path.extension() != ".jsonl";
  return may_hold && has_own_launch_format(read_unpacked(find_launch_files({path}).files.front()));
} catch (const InputError&) {
  return false;
}

void report_profiles(const Arguments& paths, const std::optional<std::string>& page,
                     const std::optional<std::string>& csv, bool scales_weakly) {
  std::vector<ProfileColumn> columns;
  std::vector<std::string> warnings;
  for (const std::string& path : paths) {
    if (std::ranges::count_if(paths, [&](const std::string& other) { return is_same_file(path, other); }) > 1)
      throw InputError(path + " is given twice");
    auto profiles = read_launches({path}, Metric::real_time, warnings, [&](const std::filesystem::path& file) {
      for (const auto& output : {page, csv}) {
        if (output && (is_same_file(file, *output) || is_same_file(file.parent_path() / "report.html", *output)))
          throw InputError(*output + " belongs to one of the profiles and would be overwritten");
      }
    });
    if (!std::ranges::all_of(profiles, &LaunchResults::is_profile))
      throw InputError(path + " has launches that are no profiles; a report is of profiles or of results folders");
    columns.push_back({.name = path, .profiles = std::move(profiles)});
  }
  print_warnings(warnings);
  const ProfilePage joined = side_by_side(columns, scales_weakly);
  if (csv) replace_file(*csv, [&](std::ostream& out) { write_profiles_csv(out, columns); });
  if (page) replace_file(*page, [&](std::ostream& out) { write_profile_page(out, joined); });
}

}  // namespace

int report_command(CLI::App& app, const Arguments& arguments) {
  Arguments paths;
  std::optional<std::string> page;
  std::optional<std::string> csv;
  std::optional<std::string> samples;
  std::optional<std::string> specs;
  app.add_option("folders", paths, "Results folders, from any machines and dates; or profiles")->required();
  app.add_option("--out", page, "The HTML page")->type_name("FILE");
  app.add_option("--csv", csv, "A row for each measurement")->type_name("FILE");
  app.add_option("--samples", samples, "A CSV with a row for each sample")->type_name("FILE");
  app.add_option("--specs", specs, "A Vega-Lite file for each chart")->type_name("DIR");
  bool scales_weakly = false;
  add_weak_scaling_option(app, scales_weakly);
  parse(app, arguments);
  if (!page && !csv && !samples && !specs)
    throw InputError("report needs --out FILE.html, --csv FILE, --samples FILE or --specs DIR");
  std::set<std::filesystem::path> outputs;
  for (const auto& file : {page, csv, samples}) {
    if (!file) continue;
    require_writable_output(*file);
    if (!outputs.insert(std::filesystem::weakly_canonical(std::filesystem::absolute(*file))).second)
      throw InputError("two of --out, --csv and --samples name the same file");
    for (const std::string& path : paths) {
      if (is_same_file(path, *file)) throw InputError(*file + " is one of the journals and would be overwritten");
    }
  }

  if (page) warn_if_page_needs_network();
  if (std::ranges::any_of(paths, holds_profiles)) {
    if (samples || specs) throw InputError("--samples and --specs are for results folders, and these are profiles");
    report_profiles(paths, page, csv, scales_weakly);
    return 0;
  }
  std::deque<Journal> journals;
  const std::vector<ReportedRun> runs = read_runs(paths, journals);
  if (specs) write_specs(*specs, runs);
  if (csv) replace_file(*csv, [&](std::ostream& out) { write_csv(out, runs); });
  if (samples) replace_file(*samples, [&](std::ostream& out) { write_samples_csv(out, runs); });
  if (page) replace_file(*page, [&](std::ostream& out) { write_report(out, runs); });
  return 0;
}

}  // namespace teamtune
