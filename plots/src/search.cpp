#include "search.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <array>

#include "journal/failures.hpp"
#include "support/escape.hpp"
#include "table/findings.hpp"

namespace teamtune::plots {
namespace {

constexpr std::string_view gain_verdict = "gain";
constexpr std::string_view no_gain_verdict = "no gain";
constexpr std::string_view undecided_verdict = "undecided";
constexpr std::string_view left_out_verdict = "left out";
constexpr std::string_view not_open_verdict = "not open";
constexpr std::string_view unverified_verdict = "unverified";
constexpr std::string_view busy_verdict = "busy machine";
constexpr std::string_view cut_short_verdict = "cut short";
constexpr std::string_view crashed_once_verdict = "the best config crashed once";

// The script must know a verdict for one even where no row has it.
constexpr std::array all_verdicts{gain_verdict,         no_gain_verdict,    undecided_verdict, left_out_verdict,
                                  not_open_verdict,     unverified_verdict, busy_verdict,      cut_short_verdict,
                                  crashed_once_verdict, not_tuned_verdict};

constexpr std::string_view sorting =
    R"(<label>Sort by <select name="order"><option value="gain">largest gain<option value="workload">name)"
    R"(<option value="number">run order</select></label>)";

}  // namespace

std::vector<std::string_view> doubts_about(const ProblemRecord& record, const std::optional<Entry>& entry) {
  if (!entry) return {};
  std::vector<std::string_view> words;
  if (is_unverified(entry->best.facts)) words.push_back(unverified_verdict);
  if (entry->was_busy) words.push_back(busy_verdict);
  if (record.finished.empty()) words.push_back(cut_short_verdict);
  if (entry->best.facts.find(crashes_fact) != nullptr) words.push_back(crashed_once_verdict);
  return words;
}

Findable findable(const ProblemRecord& record, const std::optional<Entry>& entry, const std::string& machine) {
  Findable row{.name = record.id.workload,
               .words = {record.id.text(), problem_label(record.id.problem, roles_of(record)), source_of(record)},
               .machine = machine};
  for (const Measurement& measurement : record.measurements()) {
    if (measurement.status != Status::ok) row.verdicts.insert(to_string(measurement.status));
  }
  if (!entry) {
    row.verdicts.insert(not_tuned_verdict);
    return row;
  }
  row.words.insert(changes_from(entry->default_config, entry->best.config).text());
  if (entry->finding == Finding::gain) row.verdicts.insert(gain_verdict);
  if (entry->finding == Finding::no_gain) row.verdicts.insert(no_gain_verdict);
  if (entry->finding == Finding::undecided) row.verdicts.insert(undecided_verdict);
  if (entry->left_out) row.verdicts.insert(left_out_verdict);
  if (entry->withheld) row.verdicts.insert(not_open_verdict);
  if (entry->best.facts.find(crashes_fact) != nullptr) row.verdicts.insert(to_string(Status::crashed));
  for (const std::string_view doubt : doubts_about(record, entry)) row.verdicts.insert(doubt);
  return row;
}

std::string search_attributes(const Findable& row) {
  return fmt::format(R"( data-name="{}" data-words="{}" data-verdicts="{}" data-machine="{}")", xml_text(row.name),
                     xml_text(fmt::to_string(fmt::join(row.words, " "))), fmt::join(row.verdicts, ","),
                     xml_text(row.machine));
}

std::string search_attributes(const Result& result) {
  return search_attributes(findable(*result.record, result.entry, result.hardware));
}

std::string controls(std::string_view things, std::string_view hint, bool can_sort) {
  return fmt::format(R"(<form class="controls" autocomplete="off" data-things="{}" data-known="{}">
<label>Find <input type="search" name="words" placeholder="{}"></label>{}
<output class="dim" name="found"></output><button class="print" type="button">Print</button></form>
)",
                     things, fmt::join(all_verdicts, ","), hint, can_sort ? sorting : "");
}

}  // namespace teamtune::plots
