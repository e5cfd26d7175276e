#pragma once

#include <string>
#include <teamtune/journal_writer.hpp>
#include <vector>

#include "supervisor/hooked_program.hpp"

namespace teamtune {

struct HookResult {
  /// Why there was nothing to tune, to follow "and"; empty when there was something.
  std::string why_none;
  bool has_searched = false;
  /// The whole program's problem, and those of the kernels if their answers are kept.
  std::vector<const ProblemRecord*> records{};
  /// The kernels that Kokkos asked about.
  std::vector<std::string> names{};
  std::vector<std::string> notes{};
};

/// Tunes the command's AUTO team policies and untiled MDRange policies through Kokkos's hooks, other than its sites.
/// Throws InputError and RunError.
HookResult tune_through_hooks(const Request& request, const SiteRuns& sites, JournalWriter& journal);

}  // namespace teamtune
