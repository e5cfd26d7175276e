#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <bit>
#include <ostream>
#include <ranges>
#include <teamtune/profile_page.hpp>

#include "frame.hpp"
#include "profile_runs.hpp"
#include "search.hpp"
#include "support/escape.hpp"

namespace teamtune {
namespace plots {
namespace {

// A name stands above its bar, so that the chart fits any window.
constexpr std::string_view listing_bars_spec = R"json({
  "data": {"values": "$rows"}, "width": 640, "height": {"step": 32}, "usermeta": {"may_narrow": true},
  "encoding": {"y": "$y", "tooltip": {"field": "tip"}},
  "layer": [
    {"mark": {"type": "bar", "height": 11, "yOffset": 7}, "encoding": {"x": "$x"}},
    {"mark": {"type": "text", "align": "left", "x": 2, "dy": -7, "fontSize": 12, "limit": {"expr": "width"}},
     "encoding": {"text": {"field": "name"}}}]
})json";

constexpr std::string_view mean_marks_spec = R"json({
  "transform": [{"filter": "datum.mean < 0.99 * datum.seconds"}],
  "mark": {"type": "tick", "color": "#E69F00", "thickness": 3, "size": 13, "yOffset": 7, "opacity": 1},
  "encoding": {"x": {"field": "mean", "type": "quantitative"}}
})json";

constexpr std::size_t leading_rows = 10;

constexpr auto column_meanings = std::to_array<std::pair<std::string_view, std::string_view>>({
    {"Cumulative", "is the share of a row and all above it."},
    {"Spread", "is the standard deviation of single launches over their mean."},
    {"Fences", "wait for kernels that are still running, so their time overlaps that of the kernels."},
    {"Size", "is a range's items, a box's extents or a league's teams, from the smallest launch to the largest."},
    {"Block", "is the threads of one block."},
    {"Occupancy",
     "is the share of a multiprocessor's warps that the launch's registers, block and shared memory allow."},
    {"Waiting", "is for ranks that come late to a call, and cost is the rest."},
    {"Imbalance",
     "is the most time on a rank over the mean of all ranks. Counts and times are those of the rank with the most."},
});

// Round in the units of their labels, which are powers of two.
Json byte_ticks(double most) {
  const std::uint64_t step = std::max<std::uint64_t>(1, std::bit_floor(static_cast<std::uint64_t>(most)) / 2);
  return {0, step, 2 * step, 3 * step, 4 * step};
}

Chart listing_bars(const ProfileListing& listing, const std::string& command) {
  const bool is_memory = listing.bars == ProfileListing::Bars::bytes;
  Json rows = Json::array();
  bool is_uneven = false;
  for (const ProfileRow& row : listing.rows | std::views::take(leading_rows)) {
    Json tip{{listing.subject, row.name}};
    for (const auto& [column, text] : row.cells) tip[column] = with_micro_sign(text);
    rows.push_back({{"name", row.name},
                    {"seconds", row.seconds},
                    {"mean", row.mean_rank_seconds},
                    {"bytes", row.bytes},
                    {"tip", tip}});
    is_uneven = is_uneven || row.mean_rank_seconds < 0.99 * row.seconds;
  }
  Json x = is_memory ? quantity(Json::array(), "bytes", "Memory", Unit::bytes)
                     : quantity(Json::array(), "seconds", "Time", Unit::seconds);
  x["scale"] = {{"zero", true}};
  if (is_memory) x["axis"]["values"] = byte_ticks(listing.rows.front().bytes);
  Json y = category(rows, "name");
  y["axis"] = nullptr;
  Json spec = spec_from(listing_bars_spec, {{"rows", rows}, {"x", x}, {"y", y}});
  if (is_uneven) spec["layer"].push_back(parse_json(mean_marks_spec));
  const char* const time_caption = is_uneven
                                       ? "A bar is the rank with the most time, and its mark the mean of all ranks."
                                       : "The time of all its launches or calls.";
  return {.title = is_memory ? "Where the memory goes" : "Where the time goes",
          .caption = (is_memory ? "All the Views with one label, on the rank with the highest peak." : time_caption) +
                     shown_of(rows.size(), listing.rows.size(), "rows"),
          .spec = spec,
          .subject = {listing.title + " of " + command, ""}};
}

// A number stays on one line, and a path of any length must fit.
const char* cell_attributes(std::string_view column) {
  if (column == "Note") return R"(style="min-width: 14em")";
  return column == "Policy" || column == "Source" ? R"(style="overflow-wrap: anywhere")" : R"(class="n")";
}

std::string listing_table(const ProfileListing& listing) {
  std::string head = "<thead><tr><th>" + xml_text(listing.subject);
  std::string meanings;
  for (const auto& [column, text] : listing.rows.front().cells) {
    head += fmt::format("<th {}>{}", cell_attributes(column), xml_text(column));
    for (const auto& [name, meaning] : column_meanings) {
      if (name == column) meanings += fmt::format("{} {} ", name, meaning);
    }
  }
  std::string body = fmt::format(R"(<tbody data-fold="{}">)", leading_rows);
  for (const ProfileRow& row : listing.rows) {
    body += fmt::format("<tr{}><td>{}", search_attributes(Findable{.name = row.name, .words = {row.name}}),
                        xml_text(row.name));
    for (const auto& [column, text] : row.cells)
      body += fmt::format("<td {}>{}", cell_attributes(column), xml_text(with_micro_sign(text)));
    body += '\n';
  }
  return in_table(head + "</thead>", body) + "<p class=\"dim\">" + meanings + "</p>\n";
}

}  // namespace
}  // namespace plots

void write_profile_page(std::ostream& out, const ProfilePage& page) {
  using namespace plots;
  out << page_start("profile of " + xml_text(page.program)) << "<p class=\"dim\">" << xml_text(page.command) << "</p>\n"
      << opening(page.summary, page.notes);
  if (!page.steps.empty()) {
    out << "<section class=\"next\"><h2>What to do next</h2>\n";
    for (const ProfileStep& step : page.steps)
      out << fmt::format("<p>{}</p>{}\n", xml_text(step.why), code_block(step.line));
    out << "</section>\n";
  }
  if (!page.listings.empty()) out << controls("rows", "a name", false);
  for (const ProfileListing& listing : page.listings) {
    const std::string chart =
        listing.bars == ProfileListing::Bars::none
            ? ""
            : figures({page.runs.empty() ? listing_bars(listing, page.command) : runs_chart(page, listing)});
    out << fmt::format("<section data-group><h2>{}</h2>\n<div class=\"unsearched\">{}</div>{}</section>\n",
                       xml_text(listing.title), chart, listing_table(listing));
  }
  out << page_end();
}

}  // namespace teamtune
