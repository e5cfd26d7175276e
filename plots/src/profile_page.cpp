#include <fmt/format.h>

#include <ostream>
#include <ranges>
#include <teamtune/profile_page.hpp>

#include "frame.hpp"
#include "support/escape.hpp"

namespace teamtune {
namespace plots {
namespace {

constexpr std::string_view time_bars_spec = R"json({
  "data": {"values": "$rows"}, "width": 420, "height": {"step": 22},
  "encoding": {"y": "$y", "tooltip": {"field": "tip"}},
  "layer": [
    {"mark": {"type": "bar"}, "encoding": {"x": "$x"}},
    {"transform": [{"filter": "datum.mean < 0.99 * datum.seconds"}], "mark": {"type": "tick", "color": "#E69F00", "thickness": 3, "opacity": 1},
     "encoding": {"x": {"field": "mean", "type": "quantitative"}}}]
})json";

Chart time_bars(const ProfileListing& listing, const std::string& command) {
  Json rows = Json::array();
  bool is_uneven = false;
  for (const ProfileRow& row : listing.rows | std::views::take(15)) {
    Json tip{{listing.subject, row.name}};
    for (const auto& [column, text] : row.cells) tip[column] = text;
    rows.push_back({{"name", row.name}, {"seconds", row.seconds}, {"mean", row.mean_rank_seconds}, {"tip", tip}});
    is_uneven = is_uneven || row.mean_rank_seconds < 0.99 * row.seconds;
  }
  Json x = quantity(Json::array(), "seconds", "Time", Unit::seconds);
  x["scale"] = {{"zero", true}};
  return {.title = "Where the time goes",
          .caption = (is_uneven ? "A bar is the rank with the most time, and its mark the mean of all ranks."
                                : "The time of all its launches or calls.") +
                     shown_of(rows.size(), listing.rows.size(), "rows"),
          .spec = spec_from(time_bars_spec, {{"rows", rows}, {"x", x}, {"y", category(rows, "name")}}),
          .subject = {listing.title + " of " + command, ""}};
}

std::string listing_table(const ProfileListing& listing) {
  std::string head = "<thead><tr><th>" + xml_text(listing.subject);
  for (const auto& [column, text] : listing.rows.front().cells) head += "<th class=\"n\">" + xml_text(column);
  std::string body;
  for (const ProfileRow& row : listing.rows) {
    body += "<tr><td>" + xml_text(row.name);
    for (const auto& [column, text] : row.cells) body += "<td class=\"n\">" + xml_text(text);
    body += '\n';
  }
  return in_table(head + "</thead>", body);
}

}  // namespace
}  // namespace plots

void write_profile_page(std::ostream& out, const ProfilePage& page) {
  using namespace plots;
  out << page_start("profile of " + xml_text(page.command));
  for (const std::string& line : page.summary) out << "<p>" << xml_text(line) << "</p>\n";
  for (const std::string& note : page.notes) out << "<p class=\"warning\">" << xml_text(note) << "</p>\n";
  for (const ProfileListing& listing : page.listings) {
    out << fmt::format("<section><h2>{}</h2>\n{}{}</section>\n", xml_text(listing.title),
                       figures({time_bars(listing, page.command)}), listing_table(listing));
  }
  out << "<p class=\"dim\">Counts and times are those of the rank with the most. Cumulative is the share of a row and "
         "all above it. Spread is the standard deviation of single launches over their mean. Imbalance is the most "
         "time on a rank over the mean of all ranks. Waiting is for ranks that come late to a call, and cost is the "
         "rest.</p>\n";
  if (!page.steps.empty()) out << "<h2>What to do next</h2>\n";
  for (const ProfileStep& step : page.steps)
    out << fmt::format("<p>{}</p>{}\n", xml_text(step.why), code_block(step.line));
  out << page_end();
}

}  // namespace teamtune
