#pragma once

// The part of apply.hpp that needs no Kokkos to compile.

#include <teamtune/config.hpp>
#include <teamtune/launch.hpp>
#include <teamtune/lookup.hpp>

namespace teamtune {

/// This process's back end, and its GPU or CPU.
Device this_device();

/// The table that TEAMTUNE_TABLE names, read at the first call; an empty one when that is not set.
/// With TEAMTUNE_STRICT=1, a table that cannot be read throws InputError.
const Table& table();

/// The scratch that a kernel can use, and the level to give it when the table has no say.
struct Scratch {
  std::size_t per_team = 0;
  std::size_t per_thread = 0;
  int default_level = TeamShape::no_scratch;
  /// Level 0 bytes that each team gets in any case, as for AcquireTeamUniqueToken.
  std::size_t fixed = 0;
};

/// The size for a UniqueToken under a policy from the same choice. Without a tuned one, Kokkos's own default.
int token_pool_size(const Choice& choice, Holder holder);

namespace detail {

/// Says once that an option's tuned value does not fit the type that the application asks for.
void warn_of_misfit(std::string_view option, const Value& value);

/// The shape that the choice gives a launch, or else the launch's default.
Shape tuned_shape(const Choice& choice, const OwnPolicy& policy, const Kernel& kernel);

}  // namespace detail
}  // namespace teamtune
