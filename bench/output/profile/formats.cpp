#include <fmt/format.h>
#include <fmt/ranges.h>

#include <ranges>
#include <span>
#include <tuple>

#include "compare/profile_rows.hpp"
#include "output/profile/copy_ends.hpp"
#include "output/profile/machine.hpp"
#include "output/profile/memory_peaks.hpp"
#include "output/profile/profile.hpp"
#include "support/date.hpp"
#include "support/json.hpp"

namespace teamtune {
namespace {

std::string listing_text(const ProfileListing& listing, bool with_all_rows) {
  const std::size_t most_rows = with_all_rows ? listing.rows.size() : 12;
  const std::size_t shown = std::min(most_rows, listing.rows.size());
  constexpr std::size_t least_width = 10;
  std::vector<std::size_t> widths(listing.rows.front().cells.size(), least_width);
  for (const ProfileRow& row : std::span(listing.rows).first(shown)) {
    for (std::size_t column = 0; column < widths.size(); ++column)
      widths[column] = std::max(widths[column], row.cells[column].second.size() + 1);
  }
  const auto line = [&](const auto& cells, const std::string& name) {
    std::string padded;
    auto width = widths.begin();
    for (const std::string& cell : cells) padded += fmt::format("{:>{}} ", cell, *width++);
    return fmt::format("{} {}\n", padded, name);
  };
  std::string text = '\n' + line(std::views::keys(listing.rows.front().cells), listing.subject);
  for (const ProfileRow& row : std::span(listing.rows).first(shown))
    text += line(std::views::values(row.cells), row.name);
  if (shown < listing.rows.size())
    text += fmt::format("  and {} more, which report.html lists, as does --all\n", listing.rows.size() - shown);
  return text;
}

Json span_json(const Spent& spent) {
  return {{"name", spent.name},
          {"launches", spent.count},
          {"seconds", spent.seconds},
          {"shortest_seconds", spent.least},
          {"longest_seconds", spent.most},
          {"spread", spent.spread},
          {"imbalance", spent.imbalance()},
          {"sampled", spent.is_sampled},
          {"open_at_end", spent.was_left_open},
          {"kokkos_name", spent.kokkos_name}};
}

Json spans_json(const std::vector<Spent>& all) {
  Json list = Json::array();
  for (const Spent& spent : all) list.push_back(span_json(spent));
  return list;
}

Json way_json(const LaunchWay& way) {
  Json known = Json::object();
  if (!way.policy.empty()) known["policy"] = way.policy;
  if (way.sizes.rank > 0) known["size"] = way.size_text();
  if (!way.source.empty()) known["source"] = way.source;
  if (way.gpu.block_threads > 0) known["block_threads"] = way.gpu.block_threads;
  if (way.gpu.registers > 0) known["registers"] = way.gpu.registers;
  if (way.gpu.occupancy > 0) known["occupancy"] = way.gpu.occupancy;
  known["launches"] = way.launches;
  return known;
}

Json kernels_json(const Profile& profile) {
  Json list = Json::array();
  for (const Spent& kernel : profile.gathered.kernels()) {
    Json item = span_json(kernel);
    item["order"] = kernel.order;
    const auto ways = profile.ways.of(kernel);
    if (!ways.empty()) item.update(way_json(profile.ways.common_to(kernel)));
    if (ways.size() > 1) {
      for (const LaunchWay& way : ways) item["ways"].push_back(way_json(way));
    }
    list.push_back(std::move(item));
  }
  return list;
}

Json fences_json(const std::vector<Spent>& all) {
  Json list = Json::array();
  for (const Spent& fence : all) {
    list.push_back({{"name", fence.name},
                    {"launches", fence.count},
                    {"seconds", fence.seconds},
                    {"longest_seconds", fence.most},
                    {"imbalance", fence.imbalance()},
                    {"open_at_end", fence.was_left_open}});
  }
  return list;
}

Json memory_json(const std::vector<MemoryPeak>& peaks) {
  Json list = Json::array();
  for (const MemoryPeak& peak : peaks) {
    Json views = Json::array();
    for (const auto& [label, amount] : peak.views)
      views.push_back({{"label", label}, {"bytes", amount.bytes}, {"count", amount.count}});
    list.push_back({{"space", peak.space}, {"peak_bytes", peak.bytes}, {"rank", peak.rank}, {"views", views}});
  }
  return list;
}

Json copies_json(const std::vector<Spent>& all) {
  Json list = Json::array();
  for (const Spent& copy : all) {
    const CopyEnds ends(copy.name);
    list.push_back({{"name", ends.text()},
                    {"from", ends.is_fill() ? Json() : Json(ends.from_space)},
                    {"to", ends.to_space},
                    {"source", ends.is_fill() ? Json() : Json(ends.from_label)},
                    {"destination", ends.to_label},
                    {"copies", copy.count},
                    {"bytes", static_cast<std::int64_t>(copy.bytes)},
                    {"seconds", copy.seconds},
                    {"imbalance", copy.imbalance()},
                    {"sampled", copy.is_sampled}});
  }
  return list;
}

Json calls_json(const Gathered& gathered) {
  const auto key_of = [](const Spent& call) { return std::tuple(call.name, call.first, call.second, call.kind); };
  std::map<decltype(key_of({})), Spent> exchanges;
  for (const Spent& exchange : gathered.exchanges(false)) exchanges[key_of(exchange)] = exchange;
  Json list = Json::array();
  for (const Spent& call : gathered.calls()) {
    const Spent& exchange = exchanges[key_of(call)];
    list.push_back({{"call", call.name},
                    {"bytes", call.first},
                    {"calls", call.count},
                    {"seconds", call.seconds},
                    {"ranks", call.second},
                    {"imbalance", call.imbalance()},
                    {"rounded", call.kind == counters::Kind::rounded_call},
                    {"completion_seconds", exchange.later_seconds},
                    {"late_seconds", exchange.late_seconds},
                    {"cost_seconds", exchange.cost_seconds}});
  }
  return list;
}

bool is_wait(const Counted& call) {
  return call.is_call() && (call.later_call.empty() ? call.name : call.later_call).starts_with("MPI_Wait");
}

}  // namespace

std::string terminal_text(const ProfilePage& page, bool with_all_rows) {
  std::string text = fmt::format("\nProfile of {}\n", page.command);
  for (const std::string& line : page.summary) text += line + '\n';
  for (const std::string& note : page.notes) text += fmt::format("note: {}\n", note);
  for (const ProfileListing& listing : page.listings) text += listing_text(listing, with_all_rows);
  if (!page.steps.empty()) text += "\nWhat to do next\n";
  for (const ProfileStep& step : page.steps) text += fmt::format("  {}\n    {}\n", step.why, step.line);
  return text;
}

std::string profile_json(const Profile& profile, const ProfilePage& page) {
  const Gathered& gathered = profile.gathered;
  const Lateness lateness(profile);
  Json next = Json::array();
  for (const ProfileStep& step : page.steps) next.push_back({{"why", step.why}, {"line", step.line}});
  const Json json{{"format", profile_format},
                  {"version", 1},
                  {"command", profile.command},
                  {"date", utc_date(static_cast<std::time_t>(gathered.ended_at - profile.exit.seconds))},
                  {"machine", machine_json(profile)},
                  {"complete", profile.exit.status == 0},
                  {"seconds", profile.exit.seconds},
                  {"ranks", gathered.ranks()},
                  {"kernel_seconds", gathered.kernel_seconds()},
                  {"mpi_seconds", gathered.call_seconds()},
                  {"wait_seconds", gathered.most_on_a_rank(is_wait)},
                  {"mpi_start_seconds", gathered.mpi_start_seconds()},
                  {"late_seconds", lateness.seconds},
                  {"late_ranks", lateness.late_ranks},
                  {"unseen_seconds", gathered.unseen().seconds},
                  {"kernels", kernels_json(profile)},
                  {"regions", spans_json(gathered.spans(counters::Kind::region))},
                  {"sections", spans_json(gathered.spans(counters::Kind::section))},
                  {"copies", copies_json(gathered.copies())},
                  {"fences", fences_json(gathered.fences())},
                  {"memory", memory_json(memory_peaks(gathered))},
                  {"mpi", calls_json(gathered)},
                  {"notes", page.notes},
                  {"next", next}};
  return dump(json, 1) + '\n';
}

}  // namespace teamtune
