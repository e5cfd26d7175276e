#include "verify/program/written.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <cstring>
#include <span>

#include "platform/node/saved_files.hpp"
#include "support/escape.hpp"
#include "support/files.hpp"
#include "verify/program/expected.hpp"

namespace teamtune {
namespace {

namespace fs = std::filesystem;

constexpr std::size_t block_bytes = 1U << 20U;

std::string next_block(std::istream& in, std::size_t bytes = block_bytes) {
  std::string block(bytes, '\0');
  block.resize(in.read(block.data(), static_cast<std::streamsize>(bytes)).gcount());
  return block;
}

bool is_text(const fs::path& file) {
  std::ifstream in = open_input(file);
  const std::string start = next_block(in);
  return std::ranges::none_of(start, [](unsigned char byte) { return byte < '\a' || byte == 0xff; });
}

// The file's layout is not known, so its reals may start at any byte. Other data that is read as one is mostly absurd.
template <class Number>
bool has_close_reals(const fs::path& actual, const fs::path& expected, double share, const Leeway& leeway) {
  const auto are_close = [&](const std::string& ours, const std::string& theirs) {
    std::size_t at = 0;
    for (; at + sizeof(Number) <= ours.size(); at += sizeof(Number)) {
      if (std::memcmp(&ours[at], &theirs[at], sizeof(Number)) == 0) continue;
      std::array<Number, 2> pair{};
      std::memcpy(pair.data(), &ours[at], sizeof(Number));
      std::memcpy(&pair[1], &theirs[at], sizeof(Number));
      const bool is_close =
          std::abs(pair[0] - pair[1]) <= share * std::abs(pair[1]) || leeway.is_tolerated(pair[0], pair[1]);
      const Number size = std::max(std::abs(pair[0]), std::abs(pair[1]));
      if (!is_close || size < 1e-36 || size > 1e36) return false;
    }
    return ours.substr(at) == theirs.substr(at);
  };
  for (std::size_t head = 0; head < sizeof(Number); ++head) {
    std::ifstream ours = open_input(actual);
    std::ifstream theirs = open_input(expected);
    bool is_close = next_block(ours, head) == next_block(theirs, head);
    while (is_close && ours) is_close = are_close(next_block(ours), next_block(theirs));
    if (is_close) return true;
  }
  return false;
}

bool has_close_bytes(const fs::path& actual, const fs::path& expected, const Leeway& leeway) {
  if (leeway.reorders == Leeway::Reorders::none && leeway.tolerance.empty()) return false;
  if (fs::file_size(actual) != fs::file_size(expected)) return false;
  // Of millions of numbers, some have lost digits to terms that cancel.
  const double share = 100 * leeway.share();
  const double float_share = leeway.reorders == Leeway::Reorders::none ? 0 : std::max(share, 3e-7);
  return has_close_reals<double>(actual, expected, share, leeway) ||
         has_close_reals<float>(actual, expected, float_share, leeway);
}

// A solver's history seldom has a heading.
Printed numbers_in(const fs::path& file, const fs::path& path, const Leeway& leeway) {
  Printed printed;
  const auto is_in_name = [&](const char* part) { return path.filename().string().find(part) != std::string::npos; };
  if (leeway.has_solver && std::ranges::any_of(std::array{"resid", "hist", "conv"}, is_in_name))
    printed.add_line("iteration residual");
  std::ifstream in = open_input(file);
  for (std::string line; std::getline(in, line);) printed.add_line(line);
  return printed;
}

std::string without_digits(std::string name) {
  std::erase_if(name, [](char letter) { return letter >= '0' && letter <= '9'; });
  return name;
}

// One run's files, also by their names without digits.
class WrittenIndex {
 public:
  explicit WrittenIndex(const Written& files) : files_(&files) {
    for (const auto& [path, content] : files) namesakes_[without_digits(path)].push_back(&content);
  }

  const fs::path* find(const fs::path& path) const { return files_->contains(path) ? &files_->at(path) : nullptr; }
  /// The contents of the files that have this name with any digits.
  std::span<const fs::path* const> namesakes(const fs::path& path) const {
    const auto found = namesakes_.find(without_digits(path));
    if (found == namesakes_.end()) return {};
    return found->second;
  }

 private:
  const Written* files_;
  std::map<std::string, std::vector<const fs::path*>> namesakes_;
};

// One file as each plain run has it.
class Copies {
 public:
  Copies(const fs::path& path, const std::vector<WrittenIndex>& plain_runs)
      : path_(path),
        is_stamped_(
            std::ranges::any_of(plain_runs, [&](const WrittenIndex& run) { return run.find(path) == nullptr; })) {
    for (const WrittenIndex& run : plain_runs) {
      if (const fs::path* file = in(run)) files_.push_back(*file);
    }
    if (files_.size() < plain_runs.size()) files_.clear();
  }

  /// A name with a date or a process's number in it stands for the run's only file of that name with any digits.
  const fs::path* in(const WrittenIndex& run) const {
    if (!is_stamped_) return run.find(path_);
    const auto namesakes = run.namesakes(path_);
    return namesakes.size() == 1 ? namesakes.front() : nullptr;
  }
  bool are_everywhere() const { return !files_.empty(); }
  const fs::path& first() const { return files_.front(); }
  bool have_same_bytes() const {
    return std::all_of(files_.begin() + 1, files_.end(),
                       [&](const fs::path& other) { return has_same_content(other, first()); });
  }
  Expected numbers(const Leeway& leeway) const {
    Expected expected(numbers_in(first(), path_, leeway), true);
    for (auto other = files_.begin() + 1; other != files_.end(); ++other) {
      if (!has_same_content(*other, first())) expected.add_plain_run(numbers_in(*other, path_, leeway), leeway);
    }
    return expected;
  }

 private:
  fs::path path_;
  bool is_stamped_;
  std::vector<fs::path> files_;
};

// Numbered files that both runs have, but not as many of: each rank writes its own part.
bool has_another_count(const WrittenIndex& run, const WrittenIndex& plain, const fs::path& path) {
  const std::size_t count = run.namesakes(path).size();
  return count > 0 && count != plain.namesakes(path).size();
}

}  // namespace

bool have_agreed_files(const std::vector<Written>& plain_runs) {
  const std::vector<WrittenIndex> plain(plain_runs.begin(), plain_runs.end());
  return std::ranges::any_of(plain_runs.front(), [&](const auto& file) {
    const Copies copies(file.first, plain);
    if (!copies.are_everywhere()) return false;
    return is_text(copies.first()) ? copies.numbers({}).has_results() : copies.have_same_bytes();
  });
}

std::string file_difference(const Written& run, const std::vector<Written>& plain_runs, const Leeway& leeway,
                            const Leeway* for_bytes) {
  const WrittenIndex other(run);
  const std::vector<WrittenIndex> plain(plain_runs.begin(), plain_runs.end());
  for (const auto& [path, content] : plain_runs.front()) {
    const Copies copies(path, plain);
    if (!copies.are_everywhere() || (leeway.is_another_config() && has_another_count(other, plain.front(), path)))
      continue;
    const std::string name = printable(path.string());
    const fs::path* theirs = copies.in(other);
    if (theirs == nullptr) return "it did not write " + name;
    if ((for_bytes == nullptr && !is_text(content)) || has_same_content(*theirs, content)) continue;
    if (is_text(content)) {
      const std::string difference = copies.numbers(leeway).difference(numbers_in(*theirs, path, leeway), leeway);
      if (!difference.empty()) return fmt::format("in {}, {}", name, difference);
    } else if (copies.have_same_bytes() && !has_close_bytes(*theirs, content, *for_bytes)) {
      return fmt::format("it wrote other bytes to {} than a plain run did", name);
    }
  }
  return {};
}

}  // namespace teamtune
