#include <cstdio>

#include "cli/workloads.hpp"
#include "mpi/placement.hpp"
#include "mpi/rules/probe.hpp"
#include "mpi/world.hpp"
#include "output/errors.hpp"
#include "run/workloads/measurements.hpp"
#include "run/workloads/stages.hpp"

namespace teamtune {

int measure_workloads(const Request& request) { return run_measurements(request); }

std::string linked_mpi_library() { return mpi_library(); }

bool is_speaker() { return speaks_for_ranks(); }

int run_as_rank(const std::vector<std::string>& arguments, const std::function<int()>& command) {
  const bool is_worker = arguments.size() == 2 && arguments.front() == "--worker";
  int status = 0;
  try {
    if (arguments.size() == 2 && arguments.front() == probe_flag) {
      answer_probes(arguments.back());
    } else if (!arguments.empty() && arguments.front() == name_gpu_flag) {
      name_gpu({arguments.begin() + 1, arguments.end()});
    } else {
      status = is_worker ? run_worker(unpack_assignment(arguments.back())) : command();
    }
  } catch (const std::exception& error) {
    // A lone worker under a launcher fails alone.
    const bool fails_alone = is_worker && unpack_assignment(arguments.back()).stage == Stage::alone;
    fails_alone || speaks_for_ranks() ? print_error(error) : wait_for_speaker();
    status = exit_status_of(error);
  }
  std::fflush(stdout);
  end_world();
  return is_worker && status != 0 ? worker_status_offset + status : status;
}

}  // namespace teamtune
