#include "run/bisect/commit_line.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <iterator>
#include <map>
#include <sstream>
#include <teamtune/errors.hpp>

namespace teamtune {

std::vector<std::string> line_between(const Repository& repository, const std::string& good, const std::string& bad) {
  if (good == bad) throw InputError("--good and --bad are the same commit");
  std::map<std::string, std::vector<std::string>> parents;
  for (const std::string& text :
       repository.lines({"rev-list", "--parents", "--ancestry-path", bad, '^' + good, "--"})) {
    std::istringstream in(text);
    std::string commit;
    in >> commit;
    parents[commit].assign(std::istream_iterator<std::string>(in), {});
  }
  if (!parents.contains(bad)) {
    const auto fork = repository.try_git({"merge-base", good, bad});
    throw InputError("--good must be an ancestor of --bad; " +
                     (!fork ? "they have none in common, as in a shallow clone"
                            : (fork == bad ? "it is the other way round" : "they part at " + *fork)));
  }
  std::vector<std::string> line{bad};
  while (line.back() != good) {
    line.push_back(*std::ranges::find_if(parents.at(line.back()), [&](const std::string& parent) {
      return parent == good || parents.contains(parent);
    }));
  }
  std::ranges::reverse(line);
  return line;
}

std::vector<std::array<std::string, 2>> branches_merged_by(const Repository& repository, const std::string& commit,
                                                           const std::string& parent) {
  std::vector<std::array<std::string, 2>> branches;
  for (const std::string& other : repository.lines({"rev-parse", commit + "^@"})) {
    const auto fork = other != parent ? repository.try_git({"merge-base", parent, other}) : std::nullopt;
    if (fork && fork != other) branches.push_back({*fork, other});
  }
  return branches;
}

}  // namespace teamtune
