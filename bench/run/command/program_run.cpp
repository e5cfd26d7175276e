#include "run/command/program_run.hpp"

#include <fmt/format.h>

#include <teamtune/errors.hpp>

#include "platform/host.hpp"
#include "platform/process/supervisor.hpp"
#include "support/launched.hpp"

namespace teamtune {

Patterns::Patterns(const Request& request)
    : time(request.figure), result(compile_pattern("--result-from", request.result_from)) {
  if (time.is_rate) fmt::print(stderr, "note: each time below is that of one unit of the rate, 1 / rate\n");
}

ProgramRun run_program(const CommandLine& command, const Request& request, const Patterns& patterns,
                       PrivateFiles& files, ProcessOptions options) {
  Transcript transcript;
  options.shares_input = true;
  if (patterns.time || !request.any_results || options.listen) options.transcript = &transcript;
  ProgramRun run{.exit = {}, .results = {.printed = {}, .files = files.begin_run()}};
  run.exit = run.results.files->run(command, usable_cpus(), options);
  throw_if_stopped();

  // A run that failed may have printed without end.
  if (run.exit.cut_short || run.exit.status != 0) return run;
  if (!patterns.result && !request.any_results) run.results.printed = printed_in(transcript, patterns.time);
  try {
    run.times = patterns.time.times_of(transcript, run.exit.seconds);
    if (patterns.result)
      run.results.printed = captured_in(transcript, patterns.result, /*keeps_order=*/request.tunes_whole_runs);
  } catch (const InputError& error) {
    run.fault = error.what();
  }
  return run;
}

void require_one_teamtune(const std::string& command) {
  if (const auto launched = launched_as(); launched && launched->size > 1)
    throw InputError(fmt::format(
        "start one teamtune, and put the launcher in the command: teamtune {} -- mpiexec -n 2 ./app", command));
}

}  // namespace teamtune
