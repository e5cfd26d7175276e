#pragma once

#include <array>
#include <cstdint>
#include <string_view>

namespace teamtune::detail {

/// A way to start and complete an exchange.
struct Variant {
  enum class Calls : std::uint8_t { blocking, nonblocking, blocking_sends, persistent, partitioned };

  std::string_view name;
  Calls calls;
  bool polls = false;
  bool strict = false;
  /// For a blocking one: whether its point-to-point operations are nonblocking all the same.
  bool blocks_only_in_collectives = false;

  bool is_blocking() const { return calls == Calls::blocking; }
  bool keeps_requests() const { return calls == Calls::persistent || calls == Calls::partitioned; }
};

inline constexpr std::array<Variant, 8> variants{{
    {"blocking", Variant::Calls::blocking},
    {"nonblocking_wait", Variant::Calls::nonblocking},
    {"nonblocking_test", Variant::Calls::nonblocking, true},
    {"persistent_wait", Variant::Calls::persistent},
    {"persistent_test", Variant::Calls::persistent, true},
    {"persistent_strict", Variant::Calls::persistent, false, true},
    {"partitioned", Variant::Calls::partitioned},
    {"irecv_send", Variant::Calls::blocking_sends},
}};

/// Its place among `variants`. Throws InputError.
int variant_index(std::string_view name);

/// Why a variant cannot run some exchange.
enum class Obstacle : std::uint8_t {
  none,
  no_collective,
  collective_is_not_partitioned,
  collective_has_no_send,
  no_persistent_collectives,
  no_partitions,
  // Only a site has the others.
  may_deadlock,
  unseen_arrays,
  unequal_counts,
  changes_often,
  hint_is_not_ours,
};

const char* to_text(Obstacle obstacle);

}  // namespace teamtune::detail
