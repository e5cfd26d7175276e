#include "run/worker/assignment.hpp"

#include <nlohmann/json.hpp>

namespace teamtune {

NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Pass, number, end, has_time_to_spare)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Assignment, folder, stage, ranks, timeout_seconds, deadline, later_problems, pass,
                                   earlier_workers, terminal, is_supervised, is_share, ranks_on_gpu, oversubscribed)

std::string pack(const Assignment& assignment) { return nlohmann::json(assignment).dump(); }

Assignment unpack_assignment(const std::string& text) { return nlohmann::json::parse(text).get<Assignment>(); }

}  // namespace teamtune
