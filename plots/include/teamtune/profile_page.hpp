#pragma once

#include <cstdint>
#include <iosfwd>
#include <string>
#include <utility>
#include <vector>

namespace teamtune {

struct ProfileRow {
  std::string name;
  /// Each with the name of its column. The rows of a listing have the same columns.
  std::vector<std::pair<std::string, std::string>> cells{};
  /// On the rank with the most, and on average.
  double seconds = 0;
  double mean_rank_seconds = 0;
  double bytes = 0;
  /// In each of the page's runs, whose cells come first. Zero where one lacks the row.
  std::vector<double> run_seconds{};
};

/// One table, such as that of the kernels, with the most time or bytes first. It is not empty.
struct ProfileListing {
  /// What its chart shows.
  enum class Bars : std::uint8_t { seconds, bytes, none };

  /// As in "Kernel", and "Kernels".
  std::string subject;
  std::string title;
  std::vector<ProfileRow> rows{};
  Bars bars = Bars::seconds;
};

struct ProfileStep {
  std::string why;
  /// To paste.
  std::string line;
};

/// One of the profiles that a page has side by side.
struct ProfileRun {
  std::string name;
  /// Its ranks and threads over those of the first; zero where all have the same.
  double workers = 0;
};

struct ProfilePage {
  /// Its file name, behind any launcher.
  std::string program;
  std::string command;
  /// The whole run first, and then its parts.
  std::vector<std::string> summary;
  std::vector<std::string> notes;
  std::vector<ProfileListing> listings;
  std::vector<ProfileStep> steps;
  /// None on the page that a profile comes with.
  std::vector<ProfileRun> runs{};
  bool scales_weakly = false;
};

void write_profile_page(std::ostream& out, const ProfilePage& page);

}  // namespace teamtune
