#pragma once

// Tuning whole runs of a program, which the supervisor times itself.

#include <teamtune/journal_writer.hpp>
#include <teamtune/tuning.hpp>

#include "kinds/command/experiment.hpp"
#include "plan/request.hpp"

namespace teamtune {

/// Whether the command has a {name}. Throws InputError when its names and the request's axes do not go together.
bool has_command_axes(const Request& request);

/// `tune` or `sweep` for such a command. Returns an exit status.
int run_command(Request request);

/// Throws InputError under a launcher, which belongs in the command.
void require_one_teamtune(const std::string& command);

/// What every machine record of whole runs has. `tuned_in` says what is tuned.
Settings program_facts(const Request& request, const CommandLine& command, const char* tuned_in);

Judgement judgement_of(const Request& request);

/// Completes a plan that has its search, and then searches and confirms. `end` is that of the budget, if there is one.
void tune_runs(CommandExperiment& experiment, const ProblemId& id, TuningPlan plan, const Request& request, double end,
               JournalWriter& journal);

}  // namespace teamtune
