#include "verify/program/meaning.hpp"

#include <algorithm>
#include <cctype>
#include <string>
#include <utility>
#include <vector>

namespace teamtune {
namespace {

using Meaning = PrintedNumber::Meaning;

// Each word stands between spaces.
constexpr std::string_view time_words =
    " time times timing timings timer elapsed wall walltime wallclock wtime runtime cputime seconds secs sec ms msec "
    "usec took duration latency throughput bandwidth speedup perf performance mlups fom grind overhead ";
// Any other rate with a name is the model's, as in "heating rate".
constexpr std::string_view rated_words =
    " transfer update data message msg bit byte processing flop io read write copy compute step iteration cell zone ";
constexpr std::string_view physical_units = " kg g m cm mm km mol j rad l ";
constexpr std::string_view cost_words = " flops gflops mflops tflops date pid memory mem rss maxrss ";
constexpr std::string_view memory_units = " kib mib gib kb mb gb ";
// A label that ends with one of these names a quantity of the model, as in "wall shear stress".
constexpr std::string_view quantity_words =
    " stress temperature velocity flow coefficient dt frequency eigenfrequency density pressure energy section ";
// These make a time or a rate one of the model's.
constexpr std::string_view model_words =
    " simulation simulated sim physical model growth decay reaction strain error ignition residence arrival ";
constexpr std::string_view time_units = " s ms us µs μs ns sec secs msec usec ";
// These may as well be the label of the next number.
constexpr std::string_view long_time_units =
    " second seconds millisecond milliseconds microseconds nanoseconds min mins minutes hours flops gflops mflops "
    "tflops mlups fps gbps mbps hz khz mhz ghz ";
constexpr std::string_view residual_words = " residual residuals resid res relres rnorm normr r rr defect ";
constexpr std::string_view error_words = " error errors err drift diff difference norm divergence div ";
constexpr std::string_view iteration_words = " iteration iterations iter iters its it niter niters matvecs ";
constexpr std::string_view step_words = " step steps cycle cycles sweep sweeps k ";
constexpr std::string_view good_verdicts = " pass passed success successful correct ";
constexpr std::string_view bad_verdicts = " fail failed failure wrong incorrect mismatch diverged ";

constexpr std::string_view claim_words = " converge converged converges valid validate validates validated verified ";
constexpr std::string_view denials = " not never no cannot didn doesn false f fails ";

std::string lowered(std::string_view text) {
  std::string lower(text);
  std::ranges::transform(lower, lower.begin(), [](unsigned char letter) { return std::tolower(letter); });
  return lower;
}

bool is_among(std::string_view list, std::string_view word) {
  return !word.empty() && list.find(' ' + lowered(word) + ' ') != std::string_view::npos;
}

bool is_letter(unsigned char letter) { return std::isalpha(letter) != 0; }

using Words = std::vector<std::string>;

// In lower case. Both total_time and totalTime are two.
Words words_in(std::string_view text) {
  Words words;
  for (unsigned char last = ' '; const unsigned char letter : text) {
    if (is_letter(letter)) {
      if (!is_letter(last) || (std::isupper(letter) != 0 && std::islower(last) != 0)) words.emplace_back();
      words.back() += static_cast<char>(std::tolower(letter));
    }
    last = letter;
  }
  return words;
}

bool has_any(const Words& words, std::string_view list) {
  return std::ranges::any_of(words, [&](const std::string& word) { return is_among(list, word); });
}

// The last few, from the last phrase that has any.
Words label_words(std::string_view before) {
  constexpr std::ptrdiff_t most = 4;
  while (!before.empty() && !is_letter(before.back())) before.remove_suffix(1);
  const Words words = words_in(before.substr(before.find_last_of(",;|:") + 1));
  return {words.end() - std::min(most, std::ssize(words)), words.end()};
}

// The word that follows a number, and what follows that.
std::pair<std::string_view, std::string_view> next_word(std::string_view text) {
  text.remove_prefix(std::min(text.find_first_not_of(" \t(["), text.size()));
  const std::size_t end = std::min(text.find_first_of(" \t,;:=.)]("), text.size());
  return {text.substr(0, end), text.substr(end)};
}

bool is_per_second(std::string_view text) {
  const std::string lower = lowered(text);
  for (const std::string_view mark : {"/s", "/sec", "/second", "/ms", "/us", "/day", "per sec", "per second"}) {
    for (auto at = lower.find(mark); at != std::string::npos; at = lower.find(mark, at + 1)) {
      if (at + mark.size() == lower.size() || !is_letter(lower[at + mark.size()])) return true;
    }
  }
  return false;
}

// As in "did not converge", or "converged = F".
bool denies_success(std::string_view line) {
  const Words words = words_in(lowered(line));
  return has_any(words, " unconverged nonconverged ") || (has_any(words, claim_words) && has_any(words, denials));
}

}  // namespace

Meaning meaning_between(std::string_view before, std::string_view after, bool has_next) {
  const auto [unit, rest] = next_word(after);
  const bool is_a_label = has_next && rest.find_first_not_of(" \t:=") == std::string_view::npos;
  const bool is_assigned = is_a_label && rest.find_first_of(":=") != std::string_view::npos;
  const Words words = label_words(before);
  const auto has = [&](std::string_view list) { return has_any(words, list); };
  if (is_among(iteration_words, unit) && !is_a_label && !is_per_second(after)) return Meaning::iterations;

  const std::string_view per = unit.substr(0, unit.find('/'));
  const bool has_time_unit = is_among(time_units, per) && !is_assigned;
  const bool has_other_unit = (is_among(long_time_units, unit) && !is_a_label) ||
                              (is_per_second(unit) && !is_a_label) ||
                              (next_word(rest).first == "per" && is_per_second(rest) && !has_next);
  const std::string_view phrase = before.substr(before.find_last_of(",;|") + 1);
  const bool has_time_label = has(time_words) || (has(" rate ") && (words.size() == 1 || has(rated_words))) ||
                              is_per_second(phrase) || phrase.find("(s)") != std::string_view::npos ||
                              phrase.find("[s]") != std::string_view::npos;
  const bool is_quantity =
      (!words.empty() && is_among(quantity_words, words.back()) && !has_time_unit && !has(" for in of ")) ||
      (per != unit && physical_units.find(' ' + std::string(per) + ' ') != std::string_view::npos);
  if (!has(model_words) && !is_quantity) {
    if (has(cost_words) || (is_among(memory_units, per) && !is_assigned)) return Meaning::cost;
    if (has_time_unit || has_other_unit || has_time_label) return Meaning::time;
  }
  if (has(residual_words)) return Meaning::residual;
  if (has(error_words)) return Meaning::error;
  if (has(iteration_words)) return Meaning::iterations;
  return has(step_words) || (is_among(step_words, unit) && !is_a_label) ? Meaning::steps : Meaning::result;
}

bool is_warning(std::string_view line) { return lowered(line).find("warning") != std::string::npos; }

// Beside a number, an error is mostly a result.
bool reports_error(std::string_view line, bool has_numbers) {
  const auto has = [&](std::string_view word) { return line.find(word) != std::string_view::npos; };
  return has("ERROR") || has("FATAL") || (!has_numbers && has("rror:")) || denies_success(line);
}

bool may_echo(std::string_view line, std::string_view settings) {
  const std::string lower = lowered(line);
  return std::ranges::any_of(
      words_in(lowered(settings) + " thread rank proc task core cpu worker"),
      [&](const std::string& word) { return word.size() >= 3 && lower.find(word) != std::string::npos; });
}

bool is_verdict(std::string_view word) { return is_among(good_verdicts, word) || is_among(bad_verdicts, word); }

bool is_alarming(std::string_view word) {
  return is_among(bad_verdicts, word) || is_among(" nan inf infinity ", word.substr(word.starts_with('-') ? 1 : 0));
}

}  // namespace teamtune
