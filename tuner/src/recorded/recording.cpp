#include <fmt/format.h>
#include <zlib.h>

#include <algorithm>
#include <array>
#include <memory>
#include <sstream>
#include <teamtune/detail/json.hpp>
#include <teamtune/errors.hpp>
#include <teamtune/files.hpp>
#include <teamtune/recording.hpp>
#include <teamtune/text.hpp>

namespace teamtune {
namespace {

// The whole file, unpacked if it is gzipped.
std::string read_input(const std::filesystem::path& path) {
  constexpr std::size_t max_bytes = 1U << 30U;
  const auto refuse = [&](std::string_view why) {
    return InputError(fmt::format("cannot read {}: {}", path.string(), why));
  };
  const std::unique_ptr<gzFile_s, int (*)(gzFile)> file(::gzopen(path.c_str(), "rbe"), ::gzclose);
  if (!file) throw refuse(system_error_text());
  const bool too_large = std::filesystem::is_regular_file(path) && std::filesystem::file_size(path) > max_bytes;
  std::string text;
  std::array<char, 1U << 16U> buffer{};
  for (int count = 0;
       !too_large && text.size() <= max_bytes && (count = ::gzread(file.get(), buffer.data(), buffer.size())) > 0;)
    text.append(buffer.data(), count);
  if (too_large || text.size() > max_bytes) throw refuse("it is over the limit of 1 GiB");
  int error = Z_OK;
  ::gzerror(file.get(), &error);
  if (error != Z_OK) throw refuse(error == Z_ERRNO ? system_error_text() : "the gzip data is damaged or cut short");
  return text;
}

}  // namespace

const ProblemRecord& select_problem(const Journal& journal, const std::string& wanted) {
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
  if (found.size() > 1) {
    throw InputError(fmt::format("{} problems match; choose one, as with --problem '{} machine={}'", found.size(),
                                 found.front()->id.text(), found.front()->id.machine));
  }
  return *found.front();
}

Recording read_recording(const std::filesystem::path& path, const std::string& wanted_problem) {
  if (std::filesystem::is_directory(path)) return read_recording(journal_in(path), wanted_problem);
  const std::string text = read_input(path);
  if (text.substr(0, text.find('\n')).substr(0, 200).find("\"teamtune-journal\"") != std::string::npos) {
    Journal journal;
    std::istringstream in(text);
    JournalReader(path).read_into(journal, in);
    const ProblemRecord& record = select_problem(journal, wanted_problem);
    return {.default_config = record.default_config, .measurements = record.measurements()};
  }
  return in_file(path.string(), [&] { return decode_t4(parse_json(text)); });
}

}  // namespace teamtune
