#pragma once

#include <filesystem>
#include <map>
#include <set>

#include "journal/journal_writer.hpp"
#include "runtime/by_site.hpp"
#include "runtime/like_launches.hpp"
#include "runtime/measure/site_plan.hpp"
#include "runtime/reached.hpp"
#include "runtime/site/checking.hpp"
#include "runtime/site/events.hpp"
#include "runtime/site/in_place.hpp"
#include "runtime/site/shares.hpp"
#include "runtime/site/survey.hpp"
#include "runtime/site/turns.hpp"

namespace teamtune {

/// One process of an application under `teamtune tune`: decides which launches are tuned or checked, and for which
/// problem.
class Session {
 public:
  explicit Session(std::filesystem::path folder);

  /// Has the effect of one launch of the site's default.
  void reach(Reached& reached);
  /// Tells the supervisor. Of most kinds, the first for a site and text is enough, and the others are dropped.
  void report(const SiteEvent& event);
  /// As the process exits.
  void end();

 private:
  /// The launches with one `site_name`.
  struct Known {
    ProblemId id;
    std::string name;
    FarViews far_views;
    /// All of them, and those that could be tuned.
    std::int64_t number = 0;
    std::int64_t launches = 0;
    int failed_tries = 0;
    /// The problems that need nothing more in this run.
    std::vector<Settings> settled{};
  };
  /// Those of them that have one kernel, size and policy.
  struct Alike {
    Known* known;
    Settings problem;
    SiteConfig config;
    bool can_work_on;
    /// Whether it needs nothing more in this run.
    bool is_settled = false;
    SiteEvent* total = nullptr;
    std::optional<detail::SiteAnswer> answer{};
  };

  Alike first_of_its_like(Reached& reached);
  bool can_work_on(const detail::Site& site, const Known& known);
  bool is_due(Alike& alike);
  bool work_in_turn(detail::Site& site, Alike& alike);
  bool work_on(detail::Site& site, const ProblemId& id, Alike& alike);
  std::string tune_kernel(const SiteTask& task, const SiteMemory& memory);
  void pass_over(const Known& known, const std::string& reason);
  const Machine& machine_for(const detail::Site& site);
  std::vector<Settings> problems_like(const ProblemId& id);

  std::filesystem::path folder_;
  SitePlan plan_;
  std::vector<TableRow> table_;
  /// One for the kernels, and one for the exchanges of each size of world. The journal has those that are described.
  std::map<std::string, Machine> machines_;
  std::set<std::string> described_;
  JournalWriter journal_;
  Turns turns_;
  EventReader reader_;
  /// Of all processes.
  Spending spending_{plan_};
  /// The machines of so many of the journal's problems.
  BySite<std::string> journalled_;
  std::size_t journalled_count_ = 0;
  std::map<std::string, Known> known_;
  LikeLaunches<Alike, false> alike_;
  std::set<std::string> reported_;
  int process_;
  bool is_at_site_ = false;
  Survey survey_;
  Checking checking_;
};

}  // namespace teamtune
