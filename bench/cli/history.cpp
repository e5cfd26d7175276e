#include <fmt/format.h>

#include <algorithm>
#include <teamtune/history_page.hpp>

#include "cli/commands.hpp"
#include "cli/judging.hpp"
#include "history/store.hpp"
#include "history/timeline.hpp"
#include "output/folder.hpp"
#include "platform/process/git.hpp"
#include "support/date.hpp"
#include "support/escape.hpp"
#include "support/files.hpp"

namespace teamtune {
namespace {

struct HistoryOptions {
  std::string store;
  std::string repository;

  Arguments paths;
  std::string revision;
  std::string machine_name;
  Metric metric = Metric::real_time;

  std::string filter;
  double threshold = 0;
  std::string branch;
  std::string since;
  std::string commit_address;
  std::optional<std::string> page;
  bool as_json = false;
  bool with_all_rows = false;
  bool fails_on_new = false;
};

std::optional<Repository> repository_of(const HistoryOptions& options) {
  auto found = Repository::around(options.repository.empty() ? "." : options.repository);
  if (!found && !options.repository.empty()) throw InputError(options.repository + " is in no git repository");
  return found;
}

Commit commit_for(const HistoryOptions& options) {
  const std::string& revision = options.revision;
  const auto repository = repository_of(options);
  if (const auto hash = repository ? repository->hash_of(revision) : std::nullopt) return repository->commit(*hash);
  // All launches would be kept under the one name.
  if (revision.starts_with("HEAD") || revision.starts_with('@'))
    throw InputError(
        fmt::format("git knows no {} here; give the commit's hash, or its repository as --repo", revision));
  if (revision.empty() || printable(revision) != revision)
    throw InputError("--commit needs a commit, or a name on one line");
  if (repository) fmt::print(stderr, "note: git knows no commit {}, so it is put in order by its date\n", revision);
  return {.name = revision};
}

void add_to_history(const HistoryOptions& options) {
  const Commit commit = commit_for(options);
  const std::string now = time_to_the_millisecond();
  std::vector<std::string> warnings;
  std::vector<StoredLaunch> launches;
  for (LaunchResults& results : read_launches(options.paths, options.metric, warnings, [](const auto&) {})) {
    if (!results.warning.empty()) warnings.push_back(results.warning);
    if (options.metric == Metric::cpu_time) results.machine.set(metric_fact, "cpu_time");
    launches.push_back(
        {.commit = commit, .machine_name = options.machine_name, .added = now, .results = std::move(results)});
  }
  print_warnings(warnings);
  const std::size_t given = launches.size();
  const std::size_t added = add_to_store(options.store, std::move(launches));
  fmt::print("{}: added {} launch{} of {}{}\n", printable(options.store), added, added == 1 ? "" : "es", commit.name,
             added < given ? fmt::format("; it already had {}", given - added) : "");
}

Ancestry ancestry_of(const std::optional<Repository>& repository, const std::string& branch) {
  const auto tip = repository ? repository->hash_of(branch.empty() ? "HEAD" : branch) : std::nullopt;
  if (!tip && !branch.empty()) throw InputError(fmt::format("--branch: git knows no {} here", branch));
  if (!repository) return {};
  Arguments all{"rev-list", "--date-order", "--all"};
  if (tip) all.push_back(*tip);
  return {
      .hashes = repository->lines(all),
      .line_to = [=](const std::string& hash) { return repository->commits({"--first-parent", "--reverse", hash}); },
      .tip = tip.value_or(""),
      .is_tip_chosen = !branch.empty()};
}

std::optional<std::size_t> seen_commits(const std::vector<Commit>& commits, const std::optional<Repository>& repository,
                                        const std::string& since) {
  if (since.empty()) return std::nullopt;
  // It need not have launches itself.
  const auto hash = repository ? repository->hash_of(since) : std::nullopt;
  for (const std::string& name :
       hash ? repository->lines({"rev-list", "--first-parent", *hash, "--"}) : Arguments{since}) {
    const auto found = std::ranges::find(commits, name, &Commit::name);
    if (found != commits.end()) return found - commits.begin() + 1;
  }
  if (!hash) throw InputError(fmt::format("--since: neither git nor the history knows {}", since));
  return 0;
}

int show_history(const HistoryOptions& options) {
  const NameFilter wanted = name_filter(options.filter);
  if (options.page) {
    require_writable_output(*options.page);
    if (std::filesystem::exists(*options.page) && !std::filesystem::is_empty(*options.page))
      require_own_or_absent(*options.page, "<title>teamtune: history");
  }
  CommitAddress address{.pattern = options.commit_address};
  if (!address.pattern.empty() && !address.is_valid())
    throw InputError("--commit-url must start with http:// or https://, and have {commit} in it");
  std::vector<StoredLaunch> launches = read_store(options.store);
  auto repository = repository_of(options);
  if (!repository) repository = Repository::around(options.store);
  OrderedLaunches ordered = in_commit_order(std::move(launches), ancestry_of(repository, options.branch));
  if (ordered.commits.empty()) throw InputError("no commit of the history is on " + options.branch);
  const auto seen = seen_commits(ordered.commits, repository, options.since);
  const Timeline timeline = make_timeline(std::move(ordered), wanted, options.threshold, seen);

  for (const std::string& note : timeline.notes) fmt::print(stderr, "note: {}\n", printable(note));
  fmt::print("{}", options.as_json ? timeline_json(timeline) : timeline_text(timeline, options.with_all_rows));
  if (options.page) {
    if (address.pattern.empty() && repository) address.project = repository->web_address();
    replace_file(*options.page, [&](std::ostream& out) { write_history_page(out, timeline, address); });
    warn_if_page_needs_network();
  }
  return options.fails_on_new && timeline.has_news_that_fails() ? 1 : 0;
}

}  // namespace

int history_command(CLI::App& app, const Arguments& arguments) {
  HistoryOptions options;
  CLI::App* add = app.add_subcommand("add", "Keep launches under a commit and a machine");
  CLI::App* show = app.add_subcommand("show", "Find the steps and drifts in a history");
  for (CLI::App* command : {add, show}) {
    command->add_option("store", options.store, "The history's folder")->required()->check(is_path);
    command->add_option("--repo", options.repository, "The code's git repository, if not that of the working directory")
        ->type_name("DIR");
  }
  add->add_option("launches", options.paths, "Google Benchmark JSON, results folders or profiles")->required();
  add->add_option("--commit", options.revision, "The commit that was measured")->type_name("REV")->required();
  add->add_option("--machine", options.machine_name,
                  "A name for a machine or build that the launches cannot tell apart")
      ->type_name("NAME");
  add_metric_option(*add, options.metric);

  show->add_flag("--json", options.as_json, "Print JSON");
  show->add_option("--out", options.page, "The HTML page")->type_name("FILE");
  show->add_flag("--fail-on-new", options.fails_on_new,
                 "Exit with 1 when a step or drift upwards, or a failure, is new");
  show->add_option("--since", options.since, "New is what did not show at this commit; by default, the last but one")
      ->type_name("REV");
  show->add_option("--branch", options.branch, "Whose commits to show; by default HEAD's")->type_name("REV");
  add_threshold_option(*show, options.threshold);
  add_filter_option(*show, options.filter);
  show->add_flag("--all", options.with_all_rows, "Print every row, and not only the first 8 of each commit");
  show->add_option("--commit-url", options.commit_address,
                   "The page's links, with {commit}; by default from git's origin")
      ->type_name("URL");
  parse_with_subcommand(app, "history", arguments);
  if (show->parsed()) return show_history(options);
  add_to_history(options);
  return 0;
}

}  // namespace teamtune
