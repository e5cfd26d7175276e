#include "platform/process/git.hpp"

#include <fmt/format.h>

#include <cstdlib>
#include <regex>
#include <sstream>
#include <teamtune/errors.hpp>

#include "platform/host.hpp"
#include "platform/process/process.hpp"
#include "platform/process/supervisor.hpp"

namespace teamtune {
namespace {

struct GitRun {
  Exit exit;
  std::string output;
};

GitRun run_git(const std::filesystem::path& folder, const std::vector<std::string>& arguments) {
  std::vector<std::string> command{"git", "-C", folder};
  command.insert(command.end(), arguments.begin(), arguments.end());
  GitRun run;
  Transcript transcript;
  run.exit = run_process(command, usable_cpus(),
                         {.quiet = true,
                          .variables = {{"LC_ALL", "C"}},
                          .transcript = &transcript,
                          .listen = [&](bool is_error, std::string_view text) { run.output += is_error ? "" : text; }});
  throw_if_stopped();
  if (run.output.ends_with('\n')) run.output.pop_back();
  return run;
}

}  // namespace

std::optional<Repository> Repository::around(const std::filesystem::path& folder) {
  const Exit exit = run_git(folder, {"rev-parse", "--git-dir"}).exit;
  if (exit.status == 0) return Repository(folder);
  if (exit.status == 127 || exit.error_text.find("not a git repository") != std::string::npos) return std::nullopt;
  throw InputError("git rev-parse failed: " + exit.account());
}

std::optional<std::string> Repository::try_git(const std::vector<std::string>& arguments) const {
  GitRun run = run_git(folder_, arguments);
  return run.exit.status == 0 ? std::optional(std::move(run.output)) : std::nullopt;
}

std::string Repository::git(const std::vector<std::string>& arguments) const {
  GitRun run = run_git(folder_, arguments);
  if (run.exit.status != 0) throw InputError(fmt::format("git {} failed: {}", arguments.front(), run.exit.account()));
  return std::move(run.output);
}

std::vector<std::string> Repository::lines(const std::vector<std::string>& arguments, char end) const {
  std::vector<std::string> all;
  std::istringstream in(git(arguments));
  for (std::string line; std::getline(in, line, end);) all.push_back(line);
  return all;
}

std::optional<std::string> Repository::hash_of(const std::string& revision) const {
  if (revision.starts_with('-') || revision.starts_with('^')) return std::nullopt;
  // In two steps, since the suffix would be taken for part of a revision such as :/text.
  const auto object = try_git({"rev-parse", "--verify", "--quiet", revision});
  return object ? try_git({"rev-parse", "--verify", "--quiet", *object + "^{commit}"}) : std::nullopt;
}

std::vector<Commit> Repository::commits(std::vector<std::string> options) const {
  options.insert(options.begin(), {"rev-list", "--format=%H %cI %s"});
  options.emplace_back("--");
  std::vector<Commit> all;
  for (const std::string& line : lines(options)) {
    if (line.starts_with("commit ")) continue;
    std::istringstream in(line);
    Commit& commit = all.emplace_back();
    std::getline(in >> commit.name >> commit.date >> std::ws, commit.subject);
  }
  return all;
}

std::string Repository::web_address() const {
  static const std::regex web(R"((https?://)(?:[^/]*@)?([\w.:-]+)/([\w./~%-]+?)(?:\.git)?/?)");
  static const std::regex ssh(
      R"((?:ssh://(?:[^/]*@)?([\w.-]+)(?::\d+)?/|[\w.-]+@([\w.-]+):/?)([\w./~%-]+?)(?:\.git)?/?)");
  const std::string remote = try_git({"config", "--get", "remote.origin.url"}).value_or("");
  std::smatch parts;
  if (std::regex_match(remote, parts, web)) return parts.format("$1$2/$3");
  return std::regex_match(remote, parts, ssh) ? parts.format("https://$1$2/$3") : "";
}

void drop_git_variables() {
  for (const std::string& name : Repository(".").lines({"rev-parse", "--local-env-vars"})) {
    if (!name.starts_with("GIT_CONFIG")) ::unsetenv(name.c_str());
  }
}

}  // namespace teamtune
