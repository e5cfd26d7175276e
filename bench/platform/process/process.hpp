#pragma once

#include <functional>
#include <limits>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "platform/node/descendants.hpp"
#include "platform/process/transcript.hpp"

namespace teamtune {

struct Exit {
  /// The exit status, or -1 when a signal ended the process.
  int status = -1;
  int signal = 0;
  /// The end of what it wrote to stderr.
  std::string error_text;
  /// How long it ran, without the time that the job spent stopped.
  double seconds = 0;
  /// Whether it was ended for running past its time.
  bool cut_short = false;
  bool had_other_hosts = false;

  /// Whether a link that was down for a while may be to blame, so that it deserves another try.
  bool may_be_networks_fault() const { return cut_short && had_other_hosts; }

  /// As in "exit status 7" or "Killed".
  std::string cause() const;
  /// The same, and then the last of its error text.
  std::string account() const;
};

/// The last few lines of a dead process's stderr that say something, on one line.
std::string last_error_text(const std::string& stderr_tail);

/// Names and values, to set for a command.
using Variables = std::vector<std::pair<std::string, std::string>>;

struct ProcessOptions {
  /// Shows nothing of what the command prints.
  bool quiet = false;
  /// Gives it our stdin if that is a file, read from its start.
  bool shares_input = false;
  /// For a launcher or a worker of ours, which must not take itself for a part of a launch that we are in.
  bool leaves_launch = false;
  double max_seconds = std::numeric_limits<double>::infinity();
  Variables variables{};
  /// Called in the new process, before it becomes the command.
  std::function<void()> before_start{};
  /// Takes what it writes to stdout, which is then not shown, and to stderr.
  Transcript* transcript = nullptr;
  /// With this, the run lasts until all else that the command started has ended. Without, that is killed at once.
  Daemons* daemons = nullptr;
  /// Called in another process before what the command has left is killed, with whether it succeeded. It must not
  /// throw.
  std::function<void(bool)> after_command{};
  /// Called in another process if this one dies during the run, once the command's processes are gone.
  std::function<void()> if_abandoned{};
  /// Gets what goes into the transcript as it comes, and whether it is from stderr.
  std::function<void(bool, std::string_view)> listen{};
  /// Asked several times a second. True cuts the command short, as `max_seconds` does.
  std::function<bool()> is_overdue{};
};

/// Undoes what a parent may have ignored or blocked, and running a command depends on.
void reset_inherited_signals();

/// Makes SIGINT, SIGTERM and SIGHUP ask for an orderly stop instead of killing this process.
void catch_stop_signals();
void die_on_stop_signals();
/// For a worker or a rank, which nobody would end once the process that started it is gone.
void die_with_parent();
bool stop_requested();

/// Runs a command to its end, or until a stop is requested. By default all it prints goes to our stderr. When this
/// returns, every process that it started is gone; and so they are when this process dies, however it dies. It gets
/// `cpus`, because OpenMP pins our only thread as it loads, and a child would inherit that one CPU.
Exit run_process(const std::vector<std::string>& command, const std::vector<int>& cpus,
                 const ProcessOptions& options = {});

/// Turns this process into the command, as a shell would start it. If that cannot be, it says why and exits with 127.
[[noreturn]] void replace_process(std::vector<std::string> command, const std::vector<int>& cpus,
                                  const Variables& variables);

/// Runs a command on our own terminal, stdin and stderr, with `output` as its stdout. A request to stop is passed on.
Exit run_in_foreground(const std::vector<std::string>& command, const std::vector<int>& cpus,
                       const Variables& variables, int output);

/// What `shares_input` gives each run: empty unless our stdin is a file. Warns of input that waits in a pipe.
std::string input_file();

/// The path of this program.
std::string own_executable();

}  // namespace teamtune
