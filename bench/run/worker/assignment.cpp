#include "run/worker/assignment.hpp"

#include "support/json.hpp"

namespace teamtune {

TEAMTUNE_JSON_FIELDS(Pass, number, end, has_time_to_spare)
TEAMTUNE_JSON_FIELDS(Assignment, folder, stage, ranks, timeout_seconds, deadline, later_problems, pass, earlier_workers,
                     terminal, is_supervised, is_share, ranks_on_gpu, oversubscribed, once_file)

std::string pack(const Assignment& assignment) { return dump(assignment); }

Assignment unpack_assignment(const std::string& text) { return parse_json(text).get<Assignment>(); }

}  // namespace teamtune
