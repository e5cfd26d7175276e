#pragma once

// What a machine record says of any process that measures, be it a worker or an application.

#include <filesystem>
#include <string>
#include <vector>

#include "journal/journal.hpp"
#include "platform/runtime.hpp"
#include "runtime/measure/request.hpp"

namespace teamtune {

/// The environment, and what the request says of how to measure.
Settings method_facts(const Request& request, bool has_world);

inline constexpr const char* crowded_ranks_warning =
    "oversubscribed: there are more ranks than CPUs, or than the CPU quota, so these times show only that the results "
    "are right";

/// `places_threads` is false where teamtune has bound them itself.
std::vector<std::string> device_warnings(const Backend& device, bool places_threads, bool has_debug_kernels);

/// Throws InputError, naming the difference, when the journal holds measurements that this machine's cannot join.
void require_same_machine(const Journal& journal, const Machine& machine, const std::filesystem::path& folder);

}  // namespace teamtune
