#pragma once

// The configs that launch a range in another form than Kokkos's policy: as a walk, or with HintLightWeight.
// Only these have the axis `launch_form`, and they have none of the policy's axes.

#include "launch/policy_kind.hpp"
#include "launch/range_rules.hpp"
#include "launch/space.hpp"

namespace teamtune {

inline constexpr const char* form_axis = "launch_form";
inline constexpr const char* schedule_axis = "launch_schedule";
inline constexpr const char* items_axis = "launch_items";
inline constexpr const char* block_axis = "launch_block";
/// The fact that says which index runs along a walk's rows.
inline constexpr const char* row_index_fact = "row_index";

using detail::Walked;
Walked walked_by(const Launch& launch);

inline bool has_other_form(const Settings& config) { return config.text_or(form_axis, "policy") != "policy"; }

/// Adds those that the workload lacks, at their defaults.
void declare_form_axes(WorkloadSpec& spec, int rank);

/// Throws Skip when the config is not legal, or the kernel is not compiled for it.
detail::Shape resolve_form(const Settings& config, const Walked& walked, const Backend& backend);

/// The configs of the policy's own form, and then those of the others. A list for one of `policy_axes` leaves out the
/// others, and one for an axis of theirs leaves out the policy's.
Space with_other_forms(Space space, const std::vector<Axis>& policy_axes, const Setup& setup,
                       const LaunchFactory& factory, const Backend& backend);

detail::Departure departure_of_form(const Settings& config, const Walked& walked, const Backend& backend);

}  // namespace teamtune
