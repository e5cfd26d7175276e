#include "output/profile/side_by_side.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <map>
#include <ostream>
#include <ranges>
#include <set>

#include "compare/profile_rows.hpp"
#include "compare/recorded_sides.hpp"
#include "compare/scaling.hpp"
#include "support/escape.hpp"
#include "support/grouping.hpp"
#include "support/text.hpp"
#include "support/wording.hpp"

namespace teamtune {
namespace {

// One part of the program, as each column after the first compares with that one. Null where neither has it.
struct PartAcross {
  std::vector<const ComparedRow*> rows;

  const ComparedRow& latest() const { return **std::ranges::find_if(rows | std::views::reverse, std::identity()); }
  const ComparedRow* row_of(std::size_t column) const { return column == 0 ? &latest() : rows[column - 1]; }
  static Side side_of(std::size_t column) { return column == 0 ? baseline_side : candidate_side; }
  double seconds(std::size_t column) const {
    return row_of(column) != nullptr ? row_of(column)->seconds.at(side_of(column)) : 0;
  }
};

// None where all have the same ranks and threads.
std::vector<ProfileColumn> columns_by_workers(const std::vector<ProfileColumn>& given) {
  std::vector<LaunchResults> all;
  for (const ProfileColumn& column : given) std::ranges::copy(column.profiles, std::back_inserter(all));
  const Workers first(all.front());
  if (std::ranges::all_of(all, [&](const LaunchResults& profile) { return Workers(profile).over(first) == 1; }))
    return {};
  std::ranges::stable_sort(all, {}, [&](const LaunchResults& profile) {
    return std::pair(Workers(profile).over(first), Workers(profile).ranks);
  });
  std::vector<ProfileColumn> columns;
  for (auto& group :
       grouped(std::move(all), [](const LaunchResults& one) { return std::pair(Workers(one), one.program); }))
    columns.push_back({.name = Workers(group.front()).text(), .profiles = std::move(group)});
  std::map<std::string, int> uses;
  for (const ProfileColumn& column : columns) ++uses[column.name];
  for (ProfileColumn& column : columns) {
    if (uses[column.name] > 1) column.name += ": " + column.profiles.front().program;
  }
  return columns;
}

std::string commands_of(const ProfileColumn& column) {
  std::set<std::string> commands;
  for (const LaunchResults& profile : column.profiles) commands.insert(profile.program);
  return in_a_list({commands.begin(), commands.end()}, "and", 3);
}

class SideBySide {
 public:
  SideBySide(std::vector<ProfileColumn> given, bool scales_weakly)
      : columns_(columns_by_workers(given)), is_scaling_(!columns_.empty()), is_weak_(scales_weakly) {
    if (!is_scaling_) columns_ = std::move(given);
    // Kernels go by their labels in the last.
    for (std::size_t i = 0; i + 1 < columns_.size(); ++i)
      pair_renamed_kernels(columns_[i].profiles, columns_.back().profiles);
    for (std::size_t i = std::min<std::size_t>(1, columns_.size() - 1); i < columns_.size(); ++i)
      comparisons_.push_back(
          compare_recorded({columns_.front().profiles, columns_[i].profiles}, {}, name_filter(""), is_weak_));
    std::map<std::string_view, std::size_t> numbers;
    for (std::size_t i = 0; i < comparisons_.size(); ++i) {
      for (const ComparedRow& row : comparisons_[i].rows) {
        const auto [number, is_new] = numbers.try_emplace(row.name, parts_.size());
        if (is_new) parts_.push_back({std::vector<const ComparedRow*>(comparisons_.size())});
        parts_[number->second].rows[i] = &row;
      }
    }
    std::ranges::stable_sort(parts_, std::greater<>(), [&](const PartAcross& part) { return std::abs(loss(part)); });
  }

  ProfilePage page() const {
    ProfilePage page{.program = commands_of(columns_.front()),
                     .command = "",
                     .summary = summary(),
                     .notes = {},
                     .listings = {},
                     .steps = {}};
    for (const ProfileColumn& column : columns_) {
      page.runs.push_back({.name = column.name, .workers = is_scaling_ ? growth(column) : 0});
      page.command += fmt::format("{}{}: {}", page.runs.size() > 1 ? "; " : "", column.name, commands_of(column));
    }
    for (const Comparison& comparison : comparisons_) {
      for (const std::string& warning : comparison.warnings) {
        if (columns_.size() > 1 && std::ranges::count(page.notes, warning) == 0) page.notes.push_back(warning);
      }
    }
    using enum Subject;
    const auto list = [&](const char* subject, const char* title, std::initializer_list<Subject> subjects) {
      ProfileListing listing{.subject = subject, .title = title};
      for (const PartAcross& part : parts_) {
        if (std::ranges::count(subjects, part.latest().subject) > 0) listing.rows.push_back(row_of(part));
      }
      if (!listing.rows.empty()) page.listings.push_back(std::move(listing));
    };
    list("Whole", "The whole run", {wall, all_kernels, benchmark});
    list("Kernel", "Kernels", {kernel});
    list("Region", "Regions and sections", {region, section});
    list("deep_copy", "Copies", {copy});
    list("Fence", "Fences", {fence});
    list("MPI call", "MPI calls", {mpi});
    return page;
  }

 private:
  double growth(const ProfileColumn& column) const {
    return Workers(column.profiles.front()).over(Workers(columns_.front().profiles.front()));
  }

  // Of the last column, against what the first would have it take.
  double loss(const PartAcross& part) const {
    if (columns_.size() == 1) return part.seconds(0);
    return part.seconds(columns_.size() - 1) - (part.seconds(0) / (is_weak_ ? 1 : growth(columns_.back())));
  }

  static std::string time_cell(const PartAcross& part, std::size_t column) {
    if (part.seconds(column) == 0) return "-";
    const ComparedRow& row = *part.row_of(column);
    std::string time = format_seconds(part.seconds(column));
    if (column == 0 || !row.ratio) return time;
    if (row.efficiency) return fmt::format("{} ({:.0f}%)", time, 100 * *row.efficiency);
    const bool has_verdict = row.outcome == Outcome::slower || row.outcome == Outcome::faster;
    return fmt::format("{} ({}x{})", time, short_ratio(*row.ratio),
                       has_verdict ? fmt::format(", {}", to_string(row.outcome)) : "");
  }

  // As in "100 -> 200", or "100" where all columns agree.
  template <class TextOf>
  std::string across(const PartAcross& part, const TextOf& text_of) const {
    std::vector<std::string> texts;
    for (std::size_t i = 0; i < columns_.size(); ++i) {
      const ComparedRow* row = part.row_of(i);
      const Side side = PartAcross::side_of(i);
      texts.push_back(row != nullptr && row->seconds_each(side) > 0 ? text_of(*row, side) : "-");
    }
    if (std::ranges::count(texts, texts.front()) == std::ssize(texts)) texts.resize(1);
    return fmt::to_string(fmt::join(texts, " -> "));
  }

  ProfileRow row_of(const PartAcross& part) const {
    ProfileRow row{.name = part.latest().name};
    for (std::size_t i = 0; i < columns_.size(); ++i) {
      row.cells.emplace_back(columns_[i].name, time_cell(part, i));
      row.run_seconds.push_back(part.seconds(i));
    }
    row.cells.emplace_back("Launches", across(part, [](const ComparedRow& one, Side side) {
                             return fmt::format("{:.0f}", one.kernel_launches.at(side));
                           }));
    row.cells.emplace_back("Time of one", across(part, [](const ComparedRow& one, Side side) {
                             return format_seconds(one.seconds_each(side));
                           }));
    const ComparedRow& latest = part.latest();
    std::string note = latest.ratio ? latest.differences : latest.note;
    if (!latest.ratio && note.empty()) note = to_string(latest.outcome);
    if (columns_.size() > 1) row.cells.emplace_back("Note", note);
    return row;
  }

  // The parts that have lost or gained most, of those that do not hold others.
  std::string leading(double sign, double whole_seconds) const {
    constexpr double least_share = 0.02;
    constexpr std::size_t most = 3;
    std::vector<std::string> names;
    for (const PartAcross& part : parts_) {
      const ComparedRow& row = part.latest();
      const bool is_own = row.subject == Subject::kernel || row.subject == Subject::copy ||
                          (row.subject == Subject::mpi && !row.name.ends_with(all_calls_row));
      const bool scales = row.efficiency && row.efficiency >= good_efficiency;
      if (is_own && !scales && row.outcome != Outcome::same && sign * loss(part) > least_share * whole_seconds &&
          names.size() < most)
        names.push_back(fmt::format("{} ({})", row.name, format_seconds(std::abs(loss(part)))));
    }
    return in_a_list(names);
  }

  std::vector<std::string> summary() const {
    std::vector<std::string> lines;
    double whole_seconds = 0;
    // Each program has its own.
    for (const PartAcross& wall : parts_) {
      if (wall.latest().subject != Subject::wall) continue;
      const std::string program = wall.latest().name.substr(0, wall.latest().name.rfind(wall_row));
      whole_seconds += wall.seconds(columns_.size() - 1);
      for (std::size_t i = 0; i < columns_.size(); ++i) {
        const std::size_t count = wall.seconds(i) > 0 ? wall.row_of(i)->launches.at(PartAcross::side_of(i)) : 0;
        lines.push_back(
            fmt::format("{}: {}{}, from {}", columns_[i].name, program, time_cell(wall, i), counted(count, "profile")));
      }
    }
    if (columns_.size() == 1) return lines;
    if (const std::string names = leading(1, whole_seconds); !names.empty())
      lines.push_back((is_scaling_ ? "Most time over ideal scaling: " : "Most time added: ") + names);
    if (const std::string names = leading(-1, whole_seconds); !names.empty() && !is_scaling_)
      lines.push_back("Most time saved: " + names);
    if (is_scaling_) {
      lines.push_back(
          fmt::format("A percentage is the efficiency against {}, {}", columns_.front().name,
                      is_weak_ ? "with a problem that grows with the ranks and threads" : "on the same problem"));
    }
    return lines;
  }

  std::vector<ProfileColumn> columns_;
  bool is_scaling_;
  bool is_weak_;
  std::vector<Comparison> comparisons_;
  /// Those with the most change first.
  std::vector<PartAcross> parts_;
};

}  // namespace

ProfilePage side_by_side(std::vector<ProfileColumn> columns, bool scales_weakly) {
  ProfilePage page = SideBySide(std::move(columns), scales_weakly).page();
  page.scales_weakly = scales_weakly;
  return page;
}

void write_profiles_csv(std::ostream& out, const std::vector<ProfileColumn>& columns) {
  out << "run,profile,command,ranks,threads,name,seconds,launches\n";
  for (const ProfileColumn& column : columns) {
    for (std::size_t number = 1; const LaunchResults& profile : column.profiles) {
      const Workers workers(profile);
      for (const Observation& row : profile.observations) {
        const auto known = [](double value) { return value > 0 ? Value(value).text() : ""; };
        out << fmt::format("{},{},{},{},{},{},{},{}\n", csv_field(column.name), number, csv_field(profile.program),
                           workers.ranks, known(workers.threads), csv_field(row.name), known(row.seconds),
                           known(row.kernel_launches));
      }
      ++number;
    }
  }
}

}  // namespace teamtune
