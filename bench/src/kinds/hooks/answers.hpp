#pragma once

// Kernels as Kokkos's tuning hooks show them. Kokkos asks for one fraction an axis, and takes the entry that far along
// a list which a tool never sees. So this restates how those lists are made, which is the same from 3.4 to 4.6.

#include <cstddef>
#include <string>
#include <string_view>
#include <teamtune/detail/roles.hpp>
#include <teamtune/experiment.hpp>
#include <vector>

namespace teamtune::hooks {

/// Holds the answers, or names the file that has the plan of a search.
inline constexpr const char* answers_variable = "TEAMTUNE_ANSWERS";
inline constexpr const char* search_variable = "TEAMTUNE_HOOK_SEARCH";

/// The most launches of one kernel that a search takes, counting one to warm up in each process.
inline constexpr std::size_t most_launches = 60;

struct Kernel {
  /// As Kokkos has it.
  std::string name;
  /// Its MDRangePolicy's rank, or zero for a TeamPolicy.
  int rank = 0;
  std::string back_end;

  std::string key() const { return back_end + ' ' + std::to_string(rank) + ' ' + name; }
};

/// In the order in which Kokkos asks.
using Fractions = std::vector<double>;

/// Whether an answer leaves the launch correct. `is_for` says that it is a parallel_for.
bool can_answer(const Kernel& kernel, bool is_for);

/// What a kernel runs without an answer.
Settings own_config(const Kernel& kernel);
/// That comes first. `threads` are the host's.
Space space_of(const Kernel& kernel, int threads);
/// Where a search begins.
std::vector<Settings> starts_of(const Kernel& kernel);
detail::Roles roles_of(const Kernel& kernel);

/// Empty for its own config.
Fractions fractions_of(const Kernel& kernel, const Settings& config);

/// One kernel's fractions, on the GPU of that name, or with none on the host.
struct Answer {
  std::string key;
  std::string gpu;
  std::string fractions;
};

/// As in "0.45 0.25 0.3".
std::string to_text(const Fractions& fractions);
/// Throws InputError unless there are `count` of them, each from 0 to under 1.
Fractions parse_fractions(const std::string& text, std::size_t count);
inline std::size_t fractions_asked(int rank) { return rank == 0 ? 2 : rank; }

std::string pack(const std::vector<Answer>& answers);
std::vector<Answer> unpack_answers(std::string_view text);

/// What the supervisor tells the process that searches.
struct SearchPlan {
  std::string journal;
  std::string request;
  std::uint64_t seed = 1;
  int threads = 1;
  /// By each kernel's key, the problem that the journal has for it.
  std::vector<std::pair<std::string, ProblemId>> problems;
};

std::string pack(const SearchPlan& plan);
SearchPlan unpack_search_plan(std::string_view text);

}  // namespace teamtune::hooks
