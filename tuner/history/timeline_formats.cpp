#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <map>
#include <set>

#include "compare/comparison.hpp"
#include "history/timeline.hpp"
#include "support/escape.hpp"
#include "support/json.hpp"
#include "support/text.hpp"
#include "support/wording.hpp"

namespace teamtune {
namespace {

std::string change_line(const Timeline& timeline, const TrackChange& found, std::string_view word) {
  const Track& track = timeline.tracks[found.track];
  const std::string& label = timeline.set_ups[track.set_up].label;
  return fmt::format("  {:<12} {}{}: {}", word, track.name, label.empty() ? "" : " [" + label + ']',
                     timeline.account(found));
}

Json change_json(const Timeline& timeline, const TrackChange& found) {
  const Track& track = timeline.tracks[found.track];
  const Ratio& ratio = found.change.ratio;
  return {{"name", track.name},
          {"commit", timeline.commits[found.commit].name},
          {"ratio", ratio.value},
          {"interval", {ratio.low, ratio.high}},
          {"kind", found.change.is_drift ? "drift" : "step"},
          {"good", timeline.commits[found.good_commit].name},
          {"bad", timeline.commits[found.bad_commit].name},
          {"seconds_before", found.change.seconds_before},
          {"machine", timeline.set_ups[track.set_up].label},
          {"new", found.is_new},
          {"fails", found.fails},
          {"note", found.note}};
}

}  // namespace

std::string change_word(const TrackChange& found) {
  const bool is_slower = found.change.ratio.value > 1;
  return (found.is_new ? "new " : "") +
         std::string(found.change.is_drift ? "drift" : (is_slower ? "slower" : "faster"));
}

std::string Timeline::account(const TrackChange& found) const {
  const Change& change = found.change;
  std::string text = short_ratio(change.ratio.value) + 'x';
  if (change.ratio.high > change.ratio.low) text += " (" + short_interval(change.ratio) + ')';
  text += fmt::format(", from {} to {}", format_seconds(change.seconds_before),
                      format_seconds(change.seconds_before * change.ratio.value));
  if (found.bad_commit > found.good_commit + 1) {
    text += fmt::format(", {} {} and {}", change.is_drift ? "little by little between" : "somewhere between",
                        short_name(found.good_commit), short_name(found.bad_commit));
  }
  return found.note.empty() ? text : text + "; " + found.note;
}

std::string Timeline::account(const MachineChange& found) const {
  const SetUp& from = set_ups[found.from_set_up];
  const SetUp& to = set_ups[found.to_set_up];
  std::vector<std::string> parts;
  if (from.machine_name != to.machine_name)
    parts.push_back(fmt::format("'{}' -> '{}'", from.machine_name, to.machine_name));
  for (const auto& [fact, before, after] : differences(from.facts, to.facts))
    parts.push_back(fmt::format("{} {} -> {}", fact, before, after));
  return fmt::format(
      "{}{}", fmt::join(parts, ", "),
      found.ratio ? "; the median benchmark takes " + short_ratio(*found.ratio) + "x as long there" : "");
}

std::array<std::string, 2> Timeline::summary() const {
  std::set<std::string_view> names;
  for (const Track& track : tracks) names.insert(track.name);
  std::array<std::size_t, 4> counts{};
  for (const TrackChange& found : changes)
    ++counts.at((found.change.ratio.value < 1 ? 2 : 0) + (found.change.is_drift ? 1 : 0));
  std::vector<std::string> parts;
  for (std::size_t i = 0; i < counts.size(); ++i) {
    if (counts.at(i) > 0)
      parts.push_back(counted(counts.at(i), i % 2 == 0 ? "step" : "drift") + (i < 2 ? " up" : " down"));
  }
  std::string found = parts.empty() ? fmt::format("No step or drift of over {:g}%", 100 * threshold)
                                    : "The times have " + in_a_list(parts);
  if (const std::size_t news = std::ranges::count_if(changes, &TrackChange::fails); news > 0)
    found += "; " + counted(news, "new regression");
  if (!new_failures.empty()) found += fmt::format("; {} newly failing", new_failures.size());
  if (!unconfirmed.empty()) found += fmt::format("; {} unconfirmed", unconfirmed.size());
  if (!machine_changes.empty()) found += "; " + counted(machine_changes.size(), "change") + " of machine or set-up";
  return {
      fmt::format("{} in {} of {}", counted(names.size(), "benchmark"),
                  fmt::format("{} launch{}", launches, launches == 1 ? "" : "es"), counted(commits.size(), "commit")),
      found};
}

std::string timeline_text(const Timeline& timeline, bool with_all_rows) {
  constexpr std::size_t most_rows = 8;
  struct Lines {
    std::vector<std::string> shown;
    std::size_t hidden = 0;
  };
  std::map<std::size_t, Lines> by_commit;
  const auto add = [&](std::size_t commit, std::string line, bool must_show) {
    Lines& lines = by_commit[commit];
    if (with_all_rows || must_show || lines.shown.size() < most_rows) return lines.shown.push_back(std::move(line));
    ++lines.hidden;
  };
  for (const MachineChange& found : timeline.machine_changes)
    add(found.commit, fmt::format("  {:<12} {}", "machine", timeline.account(found)), true);
  for (const TrackChange& found : timeline.changes)
    add(found.commit, change_line(timeline, found, change_word(found)), found.fails);
  for (const TrackChange& found : timeline.unconfirmed)
    add(found.commit, change_line(timeline, found, "unconfirmed"), false);

  std::string text;
  for (const auto& [commit, lines] : by_commit) {
    text += printable(trim(timeline.short_name(commit) + "  " + timeline.commits[commit].subject)) + '\n';
    for (const std::string& line : lines.shown) text += printable(line) + '\n';
    if (lines.hidden > 0) text += fmt::format("  and {} more, which --all lists\n", lines.hidden);
  }
  return fmt::format("{}{}{}\n", text, text.empty() ? "" : "\n", fmt::join(timeline.summary(), "\n"));
}

std::string timeline_json(const Timeline& timeline) {
  Json json{{"steps", Json::array()},
            {"unconfirmed", Json::array()},
            {"machine_changes", Json::array()},
            {"commits", timeline.commits.size()},
            {"launches", timeline.launches},
            {"threshold", timeline.threshold},
            {"new_failures", timeline.new_failures},
            {"notes", timeline.notes}};
  for (const TrackChange& found : timeline.changes) json["steps"].push_back(change_json(timeline, found));
  for (const TrackChange& found : timeline.unconfirmed) {
    json["unconfirmed"].push_back(change_json(timeline, found));
    json["unconfirmed"].back()["interval"] = nullptr;
  }
  for (const MachineChange& found : timeline.machine_changes) {
    const SetUp& from = timeline.set_ups[found.from_set_up];
    const SetUp& to = timeline.set_ups[found.to_set_up];
    Json facts = Json::object();
    for (const auto& [fact, before, after] : differences(from.facts, to.facts))
      facts[fact] = Json::array({before, after});
    json["machine_changes"].push_back({{"commit", timeline.commits[found.commit].name},
                                       {"from", from.label},
                                       {"to", to.label},
                                       {"facts", facts},
                                       {"ratio", found.ratio ? Json(*found.ratio) : Json()}});
  }
  return dump(json) + '\n';
}

}  // namespace teamtune
