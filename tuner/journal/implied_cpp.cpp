#include <fmt/format.h>
#include <fmt/ranges.h>

#include <teamtune/escape.hpp>

#include "journal/implied.hpp"

namespace teamtune::implied {
namespace {

std::string policy_statement(const Timed& best) {
  const std::string level = best.config.text_or("scratch", "none");
  const double scratch = level == "level0" || level == "level1" ? best.facts.number_or("scratch_bytes", 0) : 0;
  // The scratch is the whole team's, and so right only for the team size that AUTO chose.
  const auto size = [&](const std::string& axis) {
    const double number = best.config.number_or(axis, scratch > 0 ? best.facts.number_or("resolved_" + axis, 0) : 0);
    return number > 0 ? Value(number).text() : "Kokkos::AUTO";
  };
  const double league = best.facts.number_or("league_size", -1);
  std::string text =
      fmt::format("auto policy = Kokkos::TeamPolicy<>({}, {}, {})", league < 0 ? "league_size" : Value(league).text(),
                  size("team_size"), size("vector_length"));
  if (scratch > 0)
    text += fmt::format(".set_scratch_size({}, Kokkos::PerTeam({}))", level.back(), Value(scratch).text());
  return text + ';';
}

std::string variant_statement(const ProblemId& id) {
  Settings problem = id.problem;
  problem.erase("ranks");
  return fmt::format("auto variant = teamtune::mpi_variant(comm, {}, {});", cpp_string(id.workload),
                     cpp_terms(problem));
}

}  // namespace

std::string cpp(const ProblemRecord& record, const Timed& finalist) {
  Settings rest = finalist.config;
  std::vector<std::string> lines;
  if (roles(record).kind == "exchange") lines.push_back(variant_statement(record.id));
  if (rest.find("team_size") != nullptr) lines.push_back(policy_statement(finalist));
  if (const double tokens = finalist.facts.number_or("tokens", 0); tokens > 0)
    lines.push_back(fmt::format("Kokkos::Experimental::UniqueToken<Kokkos::DefaultExecutionSpace> tokens({});",
                                Value(tokens).text()));
  for (const char* axis : {"team_size", "vector_length", "scratch"}) rest.erase(axis);
  std::string text = fmt::to_string(fmt::join(lines, "\n"));
  // Words are quoted, so that none can end the comment's line with a backslash.
  for (const char* separator = "  // "; const auto& [name, value] : rest)
    text += fmt::format("{}{}={}", std::exchange(separator, " "), printable(name),
                        value.is_number() ? value.text() : cpp_string(value.text()));
  return text;
}

}  // namespace teamtune::implied
