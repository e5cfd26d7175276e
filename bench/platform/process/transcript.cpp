#include "platform/process/transcript.hpp"

#include <array>
#include <string>
#include <teamtune/errors.hpp>

#include "support/files.hpp"

namespace teamtune {
namespace {

struct Piece {
  std::size_t stream;
  std::size_t bytes;
};

void finish_line(std::string& line, const std::function<void(std::string_view)>& take) {
  if (!line.empty()) take(line);
  line.clear();
}

// A number that is cut in two would be another number, and one that is parted from its label would not be found. So a
// piece ends behind a number if it can, and else between any two words.
void pass_on_start(std::string& line, const std::function<void(std::string_view)>& take) {
  constexpr std::string_view separators = " \t,;";
  std::size_t end = line.find_last_of(separators);
  for (std::size_t at = end; at != std::string::npos && at > line.size() / 2;
       at = line.find_last_of(separators, at - 1)) {
    if (line[at - 1] < '0' || line[at - 1] > '9') continue;
    end = at;
    break;
  }
  if (end != std::string::npos) take(std::string_view(line).substr(0, end + 1));
  line.erase(0, end == std::string::npos ? end : end + 1);
}

}  // namespace

void Transcript::add(bool is_error_text, std::string_view text) {
  if (!file_) file_.reset(std::tmpfile());
  const Piece piece{.stream = is_error_text ? 1U : 0U, .bytes = text.size()};
  if (!file_ || std::fwrite(&piece, sizeof piece, 1, file_.get()) != 1 ||
      std::fwrite(text.data(), text.size(), 1, file_.get()) != 1 || std::fflush(file_.get()) != 0)
    throw RunError("cannot keep the command's output in a temporary file: " + system_error_text());
}

void Transcript::for_each_line(const std::function<void(std::string_view)>& take) const {
  if (!file_ || std::fseek(file_.get(), 0, SEEK_SET) != 0) return;
  std::array<std::string, 2> lines;
  std::string text;
  for (Piece piece{}; std::fread(&piece, sizeof piece, 1, file_.get()) == 1;) {
    text.resize(piece.bytes);
    text.resize(std::fread(text.data(), 1, text.size(), file_.get()));
    std::string& line = lines.at(piece.stream);
    for (const char letter : text) {
      if (letter == '\n' || letter == '\r') {
        finish_line(line, take);
      } else {
        line += letter;
        if (line.size() > longest_line) pass_on_start(line, take);
      }
    }
  }
  for (std::string& line : lines) finish_line(line, take);
}

}  // namespace teamtune
