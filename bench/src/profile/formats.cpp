#include <fmt/format.h>

#include <span>
#include <teamtune/detail/json.hpp>

#include "profile/profile.hpp"

namespace teamtune {
namespace {

std::string listing_text(const ProfileListing& listing) {
  constexpr std::size_t most_rows = 12;
  const auto line = [](const std::vector<std::string>& cells, const std::string& name) {
    std::string text;
    for (const std::string& cell : cells) text += fmt::format("{:>9} ", cell);
    return fmt::format("{} {}\n", text, name);
  };
  std::string text = '\n' + line(listing.columns, listing.subject);
  const std::size_t shown = std::min(most_rows, listing.rows.size());
  for (const ProfileRow& row : std::span(listing.rows).first(shown)) text += line(row.cells, row.name);
  if (shown < listing.rows.size()) text += fmt::format("  and {} more\n", listing.rows.size() - shown);
  return text;
}

Json spans_json(const std::vector<Spent>& all) {
  Json list = Json::array();
  for (const Spent& spent : all) {
    list.push_back({{"name", spent.name},
                    {"launches", spent.count},
                    {"seconds", spent.seconds},
                    {"shortest_seconds", spent.least},
                    {"longest_seconds", spent.most},
                    {"spread", spent.spread},
                    {"imbalance", spent.imbalance()},
                    {"sampled", spent.is_sampled},
                    {"kokkos_name", spent.kokkos_name}});
  }
  return list;
}

Json calls_json(const std::vector<Spent>& all) {
  Json list = Json::array();
  for (const Spent& call : all) {
    list.push_back({{"call", call.name},
                    {"bytes", call.first},
                    {"calls", call.count},
                    {"seconds", call.seconds},
                    {"ranks", call.second},
                    {"imbalance", call.imbalance()},
                    {"rounded", call.kind == tally::Kind::rounded_call}});
  }
  return list;
}

}  // namespace

std::string terminal_text(const ProfilePage& page) {
  std::string text = fmt::format("\nProfile of {}\n", page.command);
  for (const std::string& line : page.summary) text += line + '\n';
  for (const std::string& note : page.notes) text += fmt::format("note: {}\n", note);
  for (const ProfileListing& listing : page.listings) text += listing_text(listing);
  if (!page.steps.empty()) text += "\nWhat to do next\n";
  for (const ProfileStep& step : page.steps) text += fmt::format("  {}\n    {}\n", step.why, step.line);
  return text;
}

std::string profile_json(const Profile& profile, const ProfilePage& page) {
  const Gathered& gathered = profile.gathered;
  Json next = Json::array();
  for (const ProfileStep& step : page.steps) next.push_back({{"why", step.why}, {"line", step.line}});
  const Json json{{"format", "teamtune-profile"},
                  {"version", 1},
                  {"command", profile.command},
                  {"complete", profile.exit.status == 0},
                  {"seconds", profile.exit.seconds},
                  {"ranks", gathered.ranks()},
                  {"kernel_seconds", gathered.kernel_seconds()},
                  {"mpi_seconds", gathered.call_seconds("MPI_")},
                  {"wait_seconds", gathered.call_seconds("MPI_Wait")},
                  {"kernels", spans_json(gathered.kernels())},
                  {"regions", spans_json(gathered.regions())},
                  {"mpi", calls_json(gathered.calls())},
                  {"notes", page.notes},
                  {"next", next}};
  return dump(json, 1) + '\n';
}

}  // namespace teamtune
