#pragma once

#include <memory>
#include <optional>
#include <teamtune/journal_writer.hpp>
#include <teamtune/search.hpp>

#include "kinds/hooks/answers.hpp"

namespace teamtune::tool {

/// One kernel's search, which takes one launch for each step and goes on from whatever the journal has.
class HookSearch {
 public:
  HookSearch(const hooks::Kernel& kernel, const ProblemId& id, const hooks::SearchPlan& plan, JournalWriter& journal);

  /// The config to time in this launch, which the journal then has as in flight. None once the search is over.
  std::optional<Settings> begin();
  void end(double seconds);

 private:
  std::optional<std::size_t> next();
  void plan_next_launch();
  std::size_t index_of(const Settings& config) const;

  Space space_;
  const hooks::SearchPlan& plan_;
  JournalWriter& journal_;
  const ProblemRecord& record_;
  std::unique_ptr<Search> search_;
  std::optional<std::size_t> pending_;
};

}  // namespace teamtune::tool
