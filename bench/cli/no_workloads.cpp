#include <teamtune/errors.hpp>

#include "cli/workloads.hpp"
#include "output/errors.hpp"
#include "support/launched.hpp"

namespace teamtune {
namespace {

[[noreturn]] void refuse(const std::string& what, const std::string& advice = {}) {
  throw InputError("this teamtune was built with TEAMTUNE_WORKLOADS=OFF, so it has no " + what + advice);
}

[[noreturn]] void refuse_workloads() { refuse("workloads", "; it tunes a command that follows --"); }

[[noreturn]] void refuse_rules() { refuse("MPI library to make rules for"); }

}  // namespace

void list_workloads(bool /*as_json*/) { refuse_workloads(); }

int measure_workloads(const Request& /*request*/) { refuse_workloads(); }

void export_mpi_rules(const std::string& /*path*/, const std::vector<std::string>& /*launcher*/,
                      const std::string& /*out*/) {
  refuse_rules();
}

Delivery mpi_rules_for(const CommandLine& /*command*/, const std::vector<TableRow>& /*table*/,
                       const std::string& /*path*/, const std::vector<std::string>& /*launcher*/) {
  refuse_rules();
}

std::string linked_mpi_library() { return {}; }

bool is_speaker() { return launched_as().value_or(LaunchedAs()).rank == 0; }

int run_as_rank(const std::vector<std::string>& /*arguments*/, const std::function<int()>& command) {
  try {
    return command();
  } catch (const std::exception& error) {
    print_error(error);
    return exit_status_of(error);
  }
}

}  // namespace teamtune
