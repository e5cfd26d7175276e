#pragma once

#include <optional>
#include <string>
#include <vector>

namespace teamtune {

std::string cpu_model();

/// The CPUs this process was given, even after OpenMP has pinned its first thread to one of them.
std::vector<int> usable_cpus();

/// How many of them can be kept busy within a cgroup's quota, and at least 1.
int whole_cpus();

/// Confines the calling thread, and the processes it starts, to these CPUs.
void run_on(const std::vector<int>& cpus);

/// What can be allocated without swapping or passing a cgroup's limit.
double available_host_bytes();

/// By KOKKOS_NUM_THREADS, or else OMP_NUM_THREADS.
std::optional<double> asked_threads();

/// The variable's value; empty when it is not set.
std::string environment(const char* name);

}  // namespace teamtune
