#pragma once

// How a hooked kernel and its answer stand in a journal and a table.

#include <fmt/format.h>

#include <teamtune/errors.hpp>
#include <teamtune/lookup.hpp>

#include "kinds/hooks/answers.hpp"

namespace teamtune::hooks {

/// The facts of an entry: its fractions, and the name under which Kokkos asks for them.
inline constexpr const char* answer_fact = "answer";
inline constexpr const char* kokkos_name_fact = "kokkos_name";
/// Of the machine record: the program whose whole runs bore the answers out.
inline constexpr const char* program_fact = "program";

inline Settings problem_of(const Kernel& kernel) {
  Settings problem{{"policy", kernel.rank == 0 ? "team" : "mdrange"}};
  if (kernel.rank > 0) problem.set("rank", kernel.rank);
  problem.set("on", kernel.back_end);
  return problem;
}

/// Throws InputError for an entry that has been edited into nonsense.
inline Answer answer_of(const TableRow& entry) {
  const double rank = entry.problem.number_or("rank", 0);
  if (rank < 0 || rank > 6) throw InputError(fmt::format("no MDRangePolicy has the rank {}", rank));
  const Kernel kernel{.name = entry.facts.at(kokkos_name_fact).text(),
                      .rank = static_cast<int>(rank),
                      .back_end = entry.problem.at("on").text()};
  const std::string fractions = entry.facts.at(answer_fact).text();
  parse_fractions(fractions, fractions_asked(kernel.rank));
  return {.key = kernel.key(), .gpu = entry.machine.text_or("gpu", ""), .fractions = fractions};
}

}  // namespace teamtune::hooks
