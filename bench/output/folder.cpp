#include "output/folder.hpp"

#include <fmt/format.h>
#include <unistd.h>

#include <teamtune/errors.hpp>

#include "journal/benchmark_json.hpp"
#include "platform/process/command_line.hpp"
#include "support/escape.hpp"
#include "support/files.hpp"
#include "table/table.hpp"

namespace teamtune {
namespace {

void require_own_outputs(const std::filesystem::path& folder) {
  require_own_or_absent(folder / "table.json", R"("teamtune-table")");
  require_own_or_absent(folder / "results.json", R"("teamtune_machines")");
  require_own_or_absent(folder / "report.html", "<title>teamtune");
}

}  // namespace

void create_writable_folder(const std::filesystem::path& folder) {
  std::error_code error;
  std::filesystem::create_directories(folder, error);
  if (error) throw InputError(fmt::format("cannot create {}: {}", folder.string(), error_text(error)));
  if (::access(folder.c_str(), W_OK | X_OK) != 0)
    throw InputError(fmt::format("cannot write to {}: {}", folder.string(), system_error_text()));
}

void prepare_folder(const std::filesystem::path& folder) {
  create_writable_folder(folder);
  std::error_code error;
  if (std::filesystem::file_size(folder / "journal.jsonl", error) > 0 && !error) return require_own_outputs(folder);
  for (const char* name : {"table.json", "results.json", "report.html"}) {
    if (std::filesystem::exists(folder / name)) {
      throw InputError(fmt::format("{} has no journal beside it and would be overwritten; choose another --out",
                                   (folder / name).string()));
    }
  }
}

void require_own_or_absent(const std::filesystem::path& file, std::string_view mark) {
  if (!std::filesystem::exists(file)) return;
  if (std::filesystem::is_regular_file(file)) {
    std::ifstream in = open_input(file);
    for (std::string line; std::getline(in, line);) {
      if (line.find(mark) != std::string::npos) return;
    }
  }
  throw InputError(fmt::format(
      "{} is no output of this command's and would be overwritten; move it, or choose another --out", file.string()));
}

void require_writable_output(const std::filesystem::path& file) {
  if (file.empty() || file == "-" || (std::filesystem::exists(file) && !std::filesystem::is_regular_file(file)))
    throw InputError(fmt::format("cannot write '{}': it is not a plain file", file.string()));
  if (::access(std::filesystem::absolute(file).parent_path().c_str(), W_OK | X_OK) != 0)
    throw InputError(fmt::format("cannot write {}: {}", file.string(), system_error_text()));
  const std::filesystem::path name = file.filename();
  if (std::filesystem::exists(file) && (name == "table.json" || name == "results.json" || name == "journal.jsonl")) {
    throw InputError(fmt::format("{} holds results and would be overwritten; choose another name", file.string()));
  }
}

bool is_same_file(const std::filesystem::path& a, const std::filesystem::path& b) {
  std::error_code absent;
  return std::filesystem::equivalent(a, b, absent);
}

std::string folder_name(const std::filesystem::path& folder) {
  return (std::filesystem::absolute(folder) / "").lexically_normal().parent_path().filename();
}

ReportedRun reported_run(const std::filesystem::path& folder, const Journal& journal) {
  return {.name = folder_name(folder), .folder_in_shell = printable(shell_text({folder})), .journal = &journal};
}

void write_outputs(const std::filesystem::path& folder, const Journal& journal) {
  // A command that was tuned may have made one since.
  require_own_outputs(folder);
  replace_file(folder / "table.json", [&](std::ostream& out) { write_table(out, journal); });
  replace_file(folder / "results.json", [&](std::ostream& out) { write_benchmark_json(out, journal); });
  replace_file(folder / "report.html", [&](std::ostream& out) { write_report(out, {reported_run(folder, journal)}); });
}

void warn_if_page_needs_network() {
  if (!report_works_offline())
    fmt::print(stderr, "warning: this build has no Vega, so the page loads it from a CDN and needs the network\n");
}

std::string where_results_are(const std::filesystem::path& folder) {
  return fmt::format("Results are in {}: report.html{}, table.json, results.json, journal.jsonl\n", folder.string(),
                     report_works_offline() ? "" : " (which needs the network, as this build has no Vega)");
}

}  // namespace teamtune
