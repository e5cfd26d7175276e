#include <fmt/format.h>

#include <cmath>
#include <map>
#include <ostream>
#include <teamtune/history_page.hpp>

#include "frame.hpp"
#include "history_chart.hpp"
#include "search.hpp"
#include "support/escape.hpp"
#include "support/text.hpp"

namespace teamtune {
namespace plots {
namespace {

// By how much slower its changes have left it, on the set-up where that is most. Those with no change come last.
std::pair<int, double> badness(const BenchmarkHistory& history) {
  std::map<std::size_t, double> by_track;
  for (const auto* list : {&history.changes, &history.unconfirmed}) {
    for (const TrackChange* found : *list) by_track[found->track] += std::log(found->change.ratio.value);
  }
  double most = -HUGE_VAL;
  for (const auto& [track, sum] : by_track) most = std::max(most, sum);
  return {std::ranges::any_of(history.changes, &TrackChange::fails) ? 1 : 0, most};
}

std::vector<BenchmarkHistory> worst_histories_first(const Timeline& timeline) {
  std::vector<BenchmarkHistory> all;
  std::map<std::pair<std::string_view, std::string_view>, std::size_t> numbers;
  const auto history_of = [&](const Track& track) -> BenchmarkHistory& {
    const std::string& machine = timeline.set_ups[track.set_up].machine_name;
    const auto [number, is_new] = numbers.try_emplace({track.name, machine}, all.size());
    return is_new ? all.emplace_back(BenchmarkHistory{.name = track.name, .machine_name = machine})
                  : all[number->second];
  };
  for (const Track& track : timeline.tracks) history_of(track).tracks.push_back(&track);
  for (const TrackChange& found : timeline.changes) history_of(timeline.tracks[found.track]).changes.push_back(&found);
  for (const TrackChange& found : timeline.unconfirmed)
    history_of(timeline.tracks[found.track]).unconfirmed.push_back(&found);
  std::ranges::stable_sort(all, std::greater<>(), badness);
  return all;
}

class HistoryPage {
 public:
  HistoryPage(const Timeline& timeline, const CommitAddress& address) : timeline_(timeline), address_(address) {}

  void write(std::ostream& out) {
    // A browser opens this many at once.
    constexpr std::size_t all_points = 100'000;
    const std::vector<BenchmarkHistory> histories = worst_histories_first(timeline_);
    const std::size_t most_points = std::clamp<std::size_t>(all_points / histories.size(), 50, 2000);
    out << page_start("history") << opening(timeline_.summary(), timeline_.notes);
    out << controls("benchmarks", "a name or a commit", false);
    for (const BenchmarkHistory& history : histories) {
      Findable row{.name = history.name, .words = {history.name, history.machine_name}};
      std::string items;
      for (const TrackChange* found : history.changes) items += item(*found, change_word(*found), row);
      for (const TrackChange* found : history.unconfirmed) items += item(*found, "unconfirmed", row);
      out << fmt::format("<section class=\"history\"{}>{}<ul>{}</ul></section>\n", search_attributes(row),
                         figures({history_chart(timeline_, history, most_points)}), items);
    }
    out << set_ups();
    out << commits() << page_end();
  }

 private:
  static std::string link(const std::string& target, const std::string& text) {
    return fmt::format(R"(<a href="{}">{}</a>)", xml_text(target), xml_text(text));
  }

  std::string in_address(std::size_t commit) const { return percent_encoded(timeline_.commits[commit].name, "-._"); }

  std::string commit_link(std::size_t commit) {
    std::string target = address_.pattern;
    if (!address_.project.empty() && !timeline_.commits[commit].date.empty())
      target = address_.project + "/commit/" + std::string(CommitAddress::mark);
    if (target.empty()) {
      linked_.insert(commit);
      return link(fmt::format("#commit-{}", commit + 1), timeline_.short_name(commit));
    }
    target.replace(target.find(CommitAddress::mark), CommitAddress::mark.size(), in_address(commit));
    return link(target, timeline_.short_name(commit));
  }

  std::string item(const TrackChange& found, const std::string& word, Findable& row) {
    const Commit& commit = timeline_.commits[found.commit];
    row.words.insert({commit.name, word});
    const std::string range = address_.project.empty() || commit.date.empty()
                                  ? "after " + commit_link(found.good_commit)
                                  : link(fmt::format("{}/compare/{}...{}", address_.project,
                                                     in_address(found.good_commit), in_address(found.bad_commit)),
                                         "all changes since " + timeline_.short_name(found.good_commit));
    const std::size_t set_up = timeline_.tracks[found.track].set_up;
    return fmt::format(
        R"(<li><b{}>{}</b> at {} {} <span class="dim">({}{})</span>: {})"
        "\n",
        found.change.ratio.value > 1 ? " class=\"bad\"" : "", word, commit_link(found.commit), xml_text(commit.subject),
        range, timeline_.set_ups.size() > 1 ? "; " + link("#set-ups", fmt::format("set-up {}", set_up + 1)) : "",
        xml_text(timeline_.account(found)));
  }

  std::string set_ups() {
    if (timeline_.set_ups.size() < 2) return {};
    std::string body;
    for (std::size_t i = 0; i < timeline_.set_ups.size(); ++i) {
      const auto change = std::ranges::find(timeline_.machine_changes, i, &MachineChange::to_set_up);
      body += fmt::format("<tr><td>{}<td>{}<td>{}<td>{}\n", i + 1, xml_text(timeline_.set_ups[i].label),
                          commit_link(timeline_.set_ups[i].first_commit),
                          change != timeline_.machine_changes.end() ? xml_text(timeline_.account(*change)) : "");
    }
    return "<section class=\"unsearched\" id=\"set-ups\"><h2>Machines and set-ups</h2>"
           "<p class=\"dim\">Times are compared only within one. A change from one to another is no regression.</p>" +
           in_table("<thead><tr><th>Set-up<th>What sets it apart<th>From<th>Change</thead>", body) + "</section>\n";
  }

  std::string commits() const {
    if (linked_.empty()) return {};
    std::string body;
    for (const std::size_t number : linked_) {
      const Commit& commit = timeline_.commits[number];
      body += fmt::format(R"(<tr id="commit-{0}"><td class="source">{1}<td class="n">{0}<td>{2}<td>{3})"
                          "\n",
                          number + 1, xml_text(commit.name), xml_text(commit.date), xml_text(commit.subject));
    }
    return "<section><h2>Commits</h2>" +
           in_table("<thead><tr><th>Commit<th class=\"n\">In the charts<th>Date<th>Subject</thead>", body) +
           "</section>\n";
  }

  const Timeline& timeline_;
  const CommitAddress& address_;
  /// The commits that are on no web page, and so are listed on this one.
  std::set<std::size_t> linked_;
};

}  // namespace
}  // namespace plots

void write_history_page(std::ostream& out, const Timeline& timeline, const CommitAddress& address) {
  plots::HistoryPage(timeline, address).write(out);
}

}  // namespace teamtune
