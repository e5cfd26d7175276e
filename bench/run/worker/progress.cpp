#include "run/worker/progress.hpp"

#include <fmt/format.h>
#include <sys/ioctl.h>

#include "support/text.hpp"

namespace teamtune {
namespace {

constexpr const char* erase_line = "\r\033[K";

// A line that wraps cannot be rewritten.
std::size_t terminal_width(std::FILE* out) {
  winsize size{};
  return ::ioctl(::fileno(out), TIOCGWINSZ, &size) == 0 && size.ws_col > 0 ? size.ws_col : 80;
}

// Progress that cannot be shown is no reason to stop measuring.
void put(std::FILE* out, const std::string& text) {
  std::fputs(text.c_str(), out);
  std::fflush(out);
}

}  // namespace

Progress::~Progress() {
  if (terminal_) put(out_, erase_line);
}

void Progress::start_problem(std::string name) {
  name_ = std::move(name);
  ++started_;
  // A log gets one line for a later pass, which is short, and none for most of many short problems.
  if (terminal_ || started_ == 1 || (pass_ == 0 && Clock::now() - shown_ > std::chrono::seconds(3))) show(0);
}

void Progress::measured(double done) {
  if (Clock::now() - shown_ > std::chrono::milliseconds(terminal_ ? 200 : 10'000)) show(done);
}

void Progress::say(const std::string& line) { put(out_, fmt::format("{}{}\n", terminal_ ? erase_line : "", line)); }

void Progress::show(double done) {
  shown_ = Clock::now();
  const double share = (static_cast<double>(started_) - 1 + done) / static_cast<double>(problems_);
  const double elapsed = std::chrono::duration<double>(shown_ - start_).count();
  const std::string left =
      share > 0 && elapsed > 0.5
          ? fmt::format(", about {} left", format_seconds(std::ceil(elapsed * (1 - share) / share + 0.01)))
          : "";
  const std::string pass = pass_ > 0 ? fmt::format("confirming in process {} ", pass_ + 1) : "";
  const std::string line = fmt::format("{}[{}/{}] {:.0f}%{}: {}", pass, started_, problems_, 100 * share, left, name_);
  put(out_, terminal_ ? erase_line + line.substr(0, terminal_width(out_) - 1) : line + '\n');
}

}  // namespace teamtune
