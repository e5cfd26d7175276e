#include "recorded/recording.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <sstream>
#include <teamtune/errors.hpp>

#include "recorded/t4.hpp"
#include "recorded/unpacked_file.hpp"
#include "support/json.hpp"
#include "support/text.hpp"

namespace teamtune {
namespace {

// Python writes NaN for a measurement that it lacks.
std::string strict_python_json(std::string_view text) {
  std::string strict;
  const std::size_t end = copy_as_strict_json(text, 0, strict);
  return std::move(strict.append(text.substr(std::min(end, text.size()))));
}

std::optional<Journal> as_journal(const std::filesystem::path& path, const std::string& text) {
  if (text.substr(0, text.find('\n')).substr(0, 200).find("\"teamtune-journal\"") == std::string::npos)
    return std::nullopt;
  std::optional<Journal> journal(std::in_place);
  std::istringstream in(text);
  JournalReader(path).read_into(*journal, in);
  return journal;
}

Recording recording_of(const ProblemRecord& record) {
  return {.default_config = record.default_config,
          .measurements = record.measurements(),
          .roles = record.roles,
          .id = record.id};
}

// Throws InputError when there is none.
std::vector<const ProblemRecord*> problems_with(const Journal& journal, const std::string& wanted) {
  std::vector<const ProblemRecord*> found;
  for (const ProblemRecord& record : journal.problems()) {
    const std::string words = fmt::format(" {} machine={} ", record.id.text(), record.id.machine);
    std::istringstream in(wanted);
    const auto has = [&](const std::string& word) {
      const auto value = word.find('=') + 1;
      const auto number = parse_number(word.substr(value));
      const auto is_there = [&](const std::string& text) { return words.find(' ' + text + ' ') != std::string::npos; };
      return is_there(word) || (number && is_there(word.substr(0, value) + Value(*number).text()));
    };
    if (!record.measurements().empty() && std::all_of(std::istream_iterator<std::string>(in), {}, has))
      found.push_back(&record);
  }
  if (found.empty())
    throw InputError(wanted.empty() ? "the journal has no measurements"
                                    : fmt::format("the journal has no problem with '{}'", wanted));
  return found;
}

}  // namespace

const ProblemRecord& select_problem(const Journal& journal, const std::string& wanted) {
  const auto found = problems_with(journal, wanted);
  if (found.size() > 1) {
    throw InputError(fmt::format("{} problems match; choose one, as with --problem '{} machine={}'", found.size(),
                                 found.front()->id.text(), found.front()->id.machine));
  }
  return *found.front();
}

Recording read_recording(const std::filesystem::path& path, const std::string& wanted_problem,
                         const std::optional<Objective>& objective) {
  if (std::filesystem::is_directory(path)) return read_recording(journal_in(path), wanted_problem, objective);
  const std::string text = read_unpacked(path);
  if (const auto journal = as_journal(path, text)) {
    if (objective && !is_time(*objective))
      throw InputError(path.string() + " is a journal, which has only times to minimize");
    return recording_of(select_problem(*journal, wanted_problem));
  }
  if (!wanted_problem.empty())
    throw InputError(path.string() + " is not a journal, so --problem has nothing to choose from");
  return in_file(path.string(), [&] {
    return decode_t4(is_kernel_tuner_cache(text) ? cache_as_t4(text) : parse_json(strict_python_json(text)), objective);
  });
}

std::vector<Recording> read_recordings(const std::filesystem::path& path, const std::string& wanted) {
  const std::filesystem::path file = journal_in(path);
  const auto journal = as_journal(file, read_unpacked(file));
  if (!journal) throw InputError(path.string() + " is not a journal, so it has no problems to take in order");
  std::vector<Recording> recordings;
  for (const ProblemRecord* record : problems_with(*journal, wanted)) recordings.push_back(recording_of(*record));
  return recordings;
}

}  // namespace teamtune
