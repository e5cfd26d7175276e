#include <fmt/format.h>

#include <set>

#include "cli/commands.hpp"
#include "cli/gate_options.hpp"
#include "output/bisect_summary.hpp"
#include "platform/process/supervisor.hpp"
#include "run/bisect/bisect_folder.hpp"
#include "run/bisect/commit_line.hpp"
#include "run/bisect/worktrees.hpp"
#include "support/escape.hpp"

namespace teamtune {
namespace {

std::string required_hash(const Repository& repository, const char* option, const std::string& revision) {
  const auto hash = repository.hash_of(revision);
  if (!hash) throw InputError(fmt::format("{}: git knows no commit {} here", option, revision));
  return *hash;
}

// All that the results of gates depend on. A search may be resumed with another budget.
Json request_of(const CLI::App& app, const BisectPlan& plan, const Repository& repository) {
  const std::set<std::string> others{"--good", "--bad", "--budget", "--work", "--format", "--also"};
  Json request{{"good", plan.good}, {"bad", plan.bad}, {"folder", repository.git({"rev-parse", "--show-prefix"})}};
  for (const CLI::Option* option : app.get_options()) {
    if (!others.contains(option->get_name())) request[option->get_name()] = option->results();
  }
  return request;
}

// A relative path is one in each worktree, as it is in the command.
FileOptions in_worktrees(FileOptions files, const std::array<std::filesystem::path, 2>& folders) {
  for (auto* paths : {&files.rewrites, &files.shared_paths}) {
    std::set<std::string> all;
    for (const std::string& path : *paths) all.insert({folders[0] / path, folders[1] / path});
    paths->assign(all.begin(), all.end());
  }
  return files;
}

// Builds two commits, and gates one against the other.
struct CommitGates {
  Comparison run(const GateQuestion& question, const Criteria& criteria) const {
    std::array<std::filesystem::path, 2> folders;
    std::array<std::string, 2> commands;
    for (const Side side : {baseline_side, candidate_side}) {
      folders.at(side) = worktrees.built(repository.commit(question.commits.at(side)));
      commands.at(side) = fmt::format("cd {} || exit\n{}", shell_text({folders.at(side)}), command);
    }
    const NameFilter wanted = [&](const std::string& name) {
      return question.rows.empty() ? judging.wanted(name) : std::ranges::count(question.rows, name) > 0;
    };
    GateCommands runner(commands, measure, in_worktrees(options.files, folders));
    Comparison comparison = options.run(runner, criteria, wanted, false);
    fmt::print(stderr, "{}\n", gate_line(question, comparison));
    return comparison;
  }

  const Repository& repository;
  const Worktrees& worktrees;
  const GateOptions& options;
  const Judging& judging;
  GateMeasure measure;
  std::string command;
};

Bisection search(BisectPlan plan, BisectFolder& folder, const CommitGates& gates) try {
  plan.line = [&](const auto& good, const auto& bad) { return line_between(gates.repository, good, bad); };
  plan.merged_branches = [&](const auto& commit, const auto& parent) {
    return branches_merged_by(gates.repository, commit, parent);
  };
  plan.gate = [&](const GateQuestion& question) {
    Criteria criteria = gates.judging.criteria;
    criteria.threshold = question.threshold;
    return folder.answer(question, criteria, [&] { return gates.run(question, criteria); });
  };
  plan.on_skip = [](const std::string& commit, const std::string& why) {
    fmt::print(stderr, "skipped {}: {}\n", short_commit_name(commit), printable(why));
  };
  Bisection found = bisect(plan);
  folder.remove();
  return found;
} catch (const InputError&) {
  // After the first gate, the cause may be one that passes.
  if (!folder.has_progress()) folder.remove();
  throw;
} catch (const Stopped&) {
  throw RunError("stopped; the same command resumes it");
}

}  // namespace

int bisect_command(CLI::App& app, const Arguments& arguments) {
  std::string good;
  std::string bad;
  std::string build;
  std::string command;
  std::string work;
  app.add_option("--good", good, "A commit that is fast")->type_name("REV")->required();
  app.add_option("--bad", bad, "A later one that is slow")->type_name("REV")->required();
  app.add_option("--build", build, "A shell command, run in a fresh worktree of each commit")
      ->type_name("COMMAND")
      ->required();
  app.add_option("--run", command, "The shell command to gate there")->type_name("COMMAND")->required();
  app.add_option("--work", work, "Where the worktrees go; by default in .git")->type_name("DIR");
  GateOptions options(app);
  const Judging judging(app, arguments);
  const GateMeasure measure = options.measure(judging.metric);

  if (!Repository::around(".")) throw InputError("bisect needs git, and to be run in the code's repository");
  drop_git_variables();
  const Repository repository(".");
  BisectPlan plan;
  plan.good = required_hash(repository, "--good", good);
  plan.bad = required_hash(repository, "--bad", bad);
  plan.threshold = judging.criteria.threshold;
  const std::size_t commits = line_between(repository, plan.good, plan.bad).size() - 1;

  BisectFolder folder(work.empty() ? repository.git({"rev-parse", "--absolute-git-dir"}) : work,
                      request_of(app, plan, repository));
  fmt::print(stderr, "{} {} in {}\n", folder.is_resumed() ? "resuming the bisection of" : "bisecting",
             counted(commits, "commit"), printable(folder.path().string()));
  const Worktrees worktrees(repository, folder.path(), build);
  const CommitGates gates{repository, worktrees, options, judging, measure, command};
  // A gate keeps its runs' files in the working directory.
  std::filesystem::current_path(folder.path());
  input_file();
  catch_stop_signals();
  const Bisection found = search(plan, folder, gates);
  std::filesystem::current_path(folder.path().parent_path());

  judging.conclude(found.steps.empty() ? found.ends : found.steps.front().comparison);
  const bool is_for_people = judging.format == ComparisonFormat::text;
  fmt::print(is_for_people ? stdout : stderr, "\n{}",
             bisect_summary(found, plan, [&](const std::string& hash) { return repository.commit(hash).subject; }));
  if (!found.steps.empty() && found.steps.front().is_confirmed()) fmt::print("{}\n", found.steps.front().commit);
  return found.status();
}

}  // namespace teamtune
