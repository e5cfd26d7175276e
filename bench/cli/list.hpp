#pragma once

namespace teamtune {

/// Prints every workload with its axes.
void list_workloads(bool as_json);

}  // namespace teamtune
