#pragma once

// What the report calls a machine. A journal has a machine record for each set-up, so one machine may have several.

#include <string>
#include <teamtune/report.hpp>
#include <vector>

#include "journal/journal.hpp"

namespace teamtune::plots {

/// As in "NVIDIA H100": the GPU, or else the CPU.
std::string device_name(const Machine& machine);

/// As in "NVIDIA H100 (Cuda)". Set-ups whose times should not be mixed get different names.
std::string hardware_name(const Machine& machine);

/// One run has no order in time, so its machines that would share that name are named for what sets them apart. Across
/// runs only the CPU does that, since the rest may change on one machine.
std::string name_among(const std::vector<ReportedRun>& runs, const Journal& journal, const Machine& machine);

/// Whether a figure must say whose it is. A machine's kernels and its exchanges are not two machines.
bool has_several_machines(const std::vector<ReportedRun>& runs);

/// As in "NVIDIA H100 (Cuda; each MPI rank: Cuda, MPICH 4.0.2)": each device once, with all its set-ups.
std::string devices_in_words(const std::vector<const Machine*>& machines);

}  // namespace teamtune::plots
