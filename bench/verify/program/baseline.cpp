#include "verify/program/baseline.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cctype>
#include <cmath>
#include <teamtune/errors.hpp>

#include "platform/process/units.hpp"
#include "support/escape.hpp"
#include "support/text.hpp"

namespace teamtune {
namespace {

constexpr std::string_view own_prefix = "teamtune: ";

// A pattern such as [0-9.]+ also takes the full stop that ends a sentence.
std::string_view finite_number_in(std::string_view captured) {
  std::string_view text = trim(captured);
  if (text.ends_with('.')) text.remove_suffix(1);
  const auto [number, length] = number_at_start(text);
  if (length == 0 || length < text.size() || !std::isfinite(number))
    throw InputError(printable(fmt::format("--result-from captured '{}', which is no finite number", captured)));
  return text;
}

// A pattern may leave them out, and then numbers that are far apart would agree.
std::string_view with_sign_and_exponent(std::string_view line, std::string_view text) {
  const std::size_t start = text.data() - line.data();
  const std::string_view whole = line.substr(start, number_at_start(line.substr(start)).second);
  if (whole.find_first_of("eEdD", text.size()) != std::string_view::npos) text = whole;
  const std::string_view before = line.substr(0, start);
  const bool has_sign = before.ends_with('-') && std::isdigit(static_cast<unsigned char>(text.front())) != 0 &&
                        (start == 1 || std::isalnum(static_cast<unsigned char>(line[start - 2])) == 0);
  return has_sign ? line.substr(start - 1, text.size() + 1) : text;
}

}  // namespace

Printed captured_in(const Transcript& transcript, const Pattern& result, bool keeps_order) {
  constexpr std::size_t most_results = 1'000'000;
  Printed printed;
  std::size_t count = 0;
  transcript.for_each_line([&](std::string_view line) {
    if (line.starts_with(own_prefix)) return;
    std::vector<std::string_view> numbers;
    for (const PatternMatch& match : result(line)) {
      for (const std::string_view captured : match.captured)
        numbers.push_back(with_sign_and_exponent(line, finite_number_in(captured)));
    }
    if (count += numbers.size(); count > most_results)
      throw InputError(fmt::format("--result-from captured more than the limit of {} numbers", most_results));
    if (keeps_order) {
      for (const std::string_view number : numbers) printed.add_in_order(number);
    } else if (!numbers.empty()) {
      printed.add_line(line, numbers);
    }
  });
  if (count == 0) throw InputError("no line of its output matches --result-from");
  return printed;
}

Printed printed_in(const Transcript& transcript, const OwnFigure& time) {
  Printed printed;
  transcript.for_each_line([&](std::string_view line) {
    if (line.starts_with(own_prefix)) return;
    std::string rest;
    std::size_t kept = 0;
    for (const PatternMatch& match : time ? time.pattern(line) : std::vector<PatternMatch>()) {
      const std::string_view figure = time.in(line, match).text;
      const std::size_t start = figure.data() - line.data();
      if (start >= kept) rest.append(line.substr(kept, start - kept)) += 'T';
      kept = std::max(kept, start + figure.size());
    }
    rest += line.substr(kept);
    printed.add_line(rest);
  });
  return printed;
}

Baseline::Baseline(Results first, bool are_named)
    : expected_(std::move(first.printed)), are_named_(are_named), files_{std::move(first.files)} {}

std::string Baseline::add_plain_run(const Results& run, const Leeway& leeway) {
  // Each run's files take room.
  constexpr std::size_t most_kept = 3;
  ++runs_;
  if (files_.size() == most_kept) files_.erase(files_.begin() + 1);
  if (!are_named_) files_.push_back(run.files);
  return expected_.add_plain_run(run.printed, leeway);
}

std::vector<Written> Baseline::written() const {
  std::vector<Written> all(files_.size());
  std::ranges::transform(files_, all.begin(), &RunFiles::written);
  return all;
}

// Where printed results bear out a sum in another order, files need only show no gross change. A field has numbers in
// which terms cancel, and rounding cannot be told from a fault in bytes that may be compressed. Another config of a
// command has no checks of its kernels to go by, so there such bytes count.
std::string Baseline::difference(const Results& run, const Leeway& leeway) const {
  std::string found = expected_.difference(run.printed, leeway);
  if (!found.empty() || are_named_) return found;
  Leeway for_text = leeway;
  const Leeway* for_bytes = &leeway;
  if (expected_.has_results() && leeway.reorders != Leeway::Reorders::none) {
    const bool is_coarse = expected_.has_solver() || leeway.reorders == Leeway::Reorders::floats;
    for_text.tolerance.resize(2);
    for_text.tolerance.front() = std::max(for_text.tolerance.front(), is_coarse ? 1e-3 : 1e-6);
    for_text.remainder = is_coarse ? 4e-4 : 1e-7;
    for_text.has_solver = expected_.has_solver();
    if (!leeway.is_another_config()) for_bytes = nullptr;
  }
  return file_difference(run.files->written(), written(), for_text, for_bytes);
}

const char* Baseline::compared() const {
  if (expected_.has_results()) return "results";
  return !are_named_ && have_agreed_files(written()) ? "files" : "kernels";
}

}  // namespace teamtune
