#pragma once

#include <filesystem>
#include <map>
#include <optional>
#include <set>
#include <string>
#include <teamtune/detail/site.hpp>
#include <vector>

#include "journal/journal_writer.hpp"
#include "runtime/measure/site_plan.hpp"
#include "runtime/site/checking.hpp"
#include "runtime/site/events.hpp"
#include "runtime/site/lock.hpp"

namespace teamtune {

/// One process of an application under `teamtune tune`: decides which launches are tuned or checked, and for which
/// problem.
class Session {
 public:
  explicit Session(std::filesystem::path folder);

  /// Has the effect of one launch of the site's default.
  void reach(const detail::Site& site);
  /// Tells the supervisor. Of most kinds, the first for a site and text is enough, and the others are dropped.
  void report(const SiteEvent& event);

 private:
  /// The launches with one label, kind and work tag.
  struct Known {
    const std::type_info* kernel;
    /// All of them, and those that could be tuned.
    std::int64_t number = 0;
    std::int64_t launches = 0;
    int idle_launches = 0;
    bool is_given_up = false;
    /// The problems that need nothing more in this run.
    std::vector<Settings> settled{};
  };

  bool can_work_on(const detail::Site& site);
  bool is_due(const detail::Site& site, Known& known);
  bool lock_and_work(const detail::Site& site, Known& known);
  bool work_on(const detail::Site& site, const ProblemId& id, Known& known);
  void pass_over(const detail::Site& site, const std::string& reason);
  const Machine& machine_for(const detail::Site& site);
  std::vector<Settings> problems_of(const detail::Site& site, const Machine& machine) const;

  std::filesystem::path folder_;
  SitePlan plan_;
  std::vector<TableRow> table_;
  /// One for the kernels, and one for the exchanges of each size of world. The journal has those that are described.
  std::map<std::string, Machine> machines_;
  std::set<std::string> described_;
  FolderLock lock_;
  JournalWriter journal_;
  std::map<std::string, Known> known_;
  std::set<std::string> reported_;
  bool has_lock_ = false;
  bool is_at_site_ = false;
  Checking checking_;
};

}  // namespace teamtune
