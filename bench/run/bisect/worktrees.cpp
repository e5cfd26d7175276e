#include "run/bisect/worktrees.hpp"

#include <fmt/format.h>

#include <teamtune/errors.hpp>

#include "platform/host.hpp"
#include "platform/node/private_folder.hpp"
#include "platform/process/command_line.hpp"
#include "platform/process/supervisor.hpp"
#include "support/escape.hpp"
#include "support/files.hpp"

namespace teamtune {
namespace {

// With the submodules that the user has, at their commits of that time. Any others are left to the build command.
void check_out(const std::filesystem::path& source, const std::string& hash, const std::filesystem::path& tree) {
  const Repository original(source);
  original.git({"clone", "--quiet", "--shared", "--no-checkout", "--origin", "origin", "--", ".", tree});
  const Repository clone(tree);
  // For submodules with relative addresses, and for files in LFS.
  if (const auto remote = original.try_git({"config", "--get", "remote.origin.url"}))
    clone.git({"config", "remote.origin.url", *remote});
  // A partial clone fetches what it lacks only by itself.
  if (original.try_git({"config", "--get", "remote.origin.promisor"}))
    original.git({"archive", "--output", "/dev/null", hash});
  clone.git({"checkout", "--quiet", "--detach", hash});
  for (const std::string& entry : clone.lines({"ls-files", "--stage", "-z"}, '\0')) {
    constexpr std::string_view submodule = "160000 ";
    if (!entry.starts_with(submodule)) continue;
    const std::string inner = entry.substr(submodule.size(), hash.size());
    const std::string path = entry.substr(entry.find('\t') + 1);
    if (std::filesystem::exists(source / path / ".git") && Repository(source / path).hash_of(inner))
      check_out(source / path, inner, tree / path);
  }
}

}  // namespace

Worktrees::Worktrees(const Repository& repository, std::filesystem::path folder, std::string build_command)
    : top_(repository.try_git({"rev-parse", "--show-toplevel"})
               .value_or(repository.git({"rev-parse", "--absolute-git-dir"}))),
      prefix_(repository.git({"rev-parse", "--show-prefix"})),
      folder_(std::move(folder)),
      build_command_(std::move(build_command)) {}

std::filesystem::path Worktrees::built(const Commit& commit) const {
  // All have paths of one length, so that nothing but the code differs.
  const std::filesystem::path tree = folder_ / commit.name.substr(0, 16);
  const std::filesystem::path outcome = tree.string() + ".built";
  const std::string name = short_commit_name(commit.name);
  if (!std::filesystem::exists(outcome)) {
    fmt::print(stderr, "building {}  {}\n", name, printable(commit.subject));
    remove_by_force(tree);
    try {
      check_out(top_, commit.name, tree);
    } catch (const InputError& error) {
      throw RunError(fmt::format("cannot check out {}: {}", name, error.what()));
    }
    const Exit exit = run_process(
        {"sh", "-c", fmt::format("exec >&2; cd {} || exit\n{}", shell_text({tree / prefix_}), build_command_)},
        usable_cpus(), {.quiet = true});
    throw_if_stopped();
    if (exit.status != 0) require_room(folder_, "a build");
    replace_file(outcome, [&](std::ostream& out) { out << (exit.status == 0 ? "" : exit.account()); });
    if (exit.status != 0) remove_by_force(tree);
  }
  if (const std::string failure = read_file(outcome); !failure.empty())
    throw InputError(fmt::format("the build of {} failed: {}", name, failure));
  return tree / prefix_;
}

}  // namespace teamtune
