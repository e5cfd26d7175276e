#pragma once

// What the ranks of an exchange site must know of one another's parts.

#include <algorithm>
#include <teamtune/detail/exchange_site.hpp>
#include <teamtune/detail/requests.hpp>

namespace teamtune::detail {

inline std::uint64_t signature_of(const Steps& steps) {
  std::uint64_t signature = 1;
  for (const auto& step : steps) {
    sign(signature, step.size());
    for (const Operation& operation : step) {
      sign(signature, operation.signature);
      // One that was put together by hand has only these to go by.
      for (const Message& message : operation.messages) {
        sign(signature, reinterpret_cast<std::uintptr_t>(message.data));
        sign(signature, message.count);
      }
    }
  }
  return signature;
}

/// All that a check of a variant depends on in this rank's part.
inline std::uint64_t shape_of(const Steps& steps) {
  std::uint64_t shape = 1;
  for (const auto& step : steps) {
    sign(shape, step.size());
    for (const Operation& operation : step) {
      sign(shape, operation.shape);
      for (const Message& message : operation.messages) {
        sign(shape, message.values.bytes);
        sign_shape(shape, message.type);
      }
    }
  }
  return shape;
}

/// The shape of the collectives, if each is uniform, and otherwise 0. It changes on all ranks at once.
inline std::uint64_t uniform_shape_of(const Steps& steps) {
  std::uint64_t shape = 2;
  const bool has_other = any_operation(steps, [&](const Operation& operation) {
    if (operation.is_collective) sign(shape, operation.shape);
    return operation.is_collective && !operation.is_uniform;
  });
  return has_other ? 0 : shape;
}

/// Whether some ranks may run an exchange in one of these variants while the rest run it in the other.
inline bool can_mix(const Variant& one, const Variant& other, bool has_collective) {
  if (one.calls == other.calls) return true;
  return !has_collective && one.calls != Variant::Calls::partitioned && other.calls != Variant::Calls::partitioned;
}

/// Whether one rank cannot make new requests without the others.
inline bool is_rebuilt_jointly(const Variant& variant, bool has_collective) {
  return variant.calls == Variant::Calls::partitioned || (variant.keeps_requests() && has_collective);
}

inline bool on_any_rank(bool is_so, MPI_Comm comm) {
  int flag = is_so ? 1 : 0;
  check_mpi(MPI_Allreduce(MPI_IN_PLACE, &flag, 1, MPI_INT, MPI_MAX, comm));
  return flag != 0;
}

/// A small send returns at once and a large one waits, so no test at one size shows that an order of blocking calls is
/// safe. It is where it changes nothing: for collectives, and for steps of one operation.
inline bool may_deadlock_when_blocking(const Steps& steps) {
  if (has_collective(steps))
    return any_operation(steps, [](const Operation& operation) { return !operation.is_collective; });
  return std::any_of(steps.begin(), steps.end(), [](const auto& step) { return step.size() > 1; });
}

/// As far as this rank's part shows.
inline Obstacle obstacle_at_site(const Variant& variant, const Steps& steps, bool is_default) {
  if (const Obstacle obstacle = obstacle_to(variant, steps); obstacle != Obstacle::none) return obstacle;
  if (variant.strict) return Obstacle::hint_is_not_ours;
  if (variant.is_blocking() && !is_default && may_deadlock_when_blocking(steps)) return Obstacle::may_deadlock;
  const bool has_unseen = any_operation(steps, [](const Operation& operation) { return operation.has_unseen_arrays; });
  return has_unseen && (variant.keeps_requests() || !is_default) ? Obstacle::unseen_arrays : Obstacle::none;
}

/// Collective. Brings the size, the shape and the obstacles up to date, and returns whether any rank's part has
/// changed.
inline bool compare_parts(AgreedExchange& agreed, const Steps& steps, bool has_changed, bool changes_often,
                          MPI_Comm comm) {
  struct Largest {
    double has_changed;
    double bytes;
    double is_not_uniform;
    std::array<double, variants.size()> obstacles;
  };
  agreed.has_bare_buffers = any_operation(steps, [](const Operation& operation) { return operation.has_bare_buffers; });
  // A bare buffer has no known size, and must not pass for an exchange with nothing in it.
  Largest largest{has_changed ? 1.0 : 0.0, agreed.has_bare_buffers ? 1.0 : 0.0, 0, {}};
  if (any_operation(steps, [](const Operation& operation) { return !operation.is_uniform; }))
    largest.is_not_uniform = 1;
  std::uint64_t shape = shape_of(steps);
  sign(shape, rank_in(comm));
  // They wrap around.
  std::array<std::uint64_t, 2> sums{shape, 0};
  std::uint64_t& spare_bytes = sums[1];
  for (const Message& message : messages_of(steps)) {
    largest.bytes = std::max(largest.bytes, static_cast<double>(message.values.bytes));
    spare_bytes = message.is_outgoing ? spare_bytes - message.values.bytes : spare_bytes + message.values.bytes;
  }
  for (std::size_t i = 0; i < variants.size(); ++i) {
    const bool is_default = static_cast<int>(i) == agreed.default_variant;
    Obstacle obstacle = obstacle_at_site(variants[i], steps, is_default);
    if (obstacle == Obstacle::none && changes_often && !is_default &&
        is_rebuilt_jointly(variants[i], has_collective(steps)))
      obstacle = Obstacle::changes_often;
    largest.obstacles[i] = static_cast<double>(obstacle);
  }
  check_mpi(MPI_Allreduce(MPI_IN_PLACE, &largest, 3 + static_cast<int>(variants.size()), MPI_DOUBLE, MPI_MAX, comm));
  // No receive is smaller than its send, so if the sums are equal, then each pair is.
  check_mpi(MPI_Allreduce(MPI_IN_PLACE, sums.data(), 2, MPI_UINT64_T, MPI_SUM, comm));

  agreed.bytes = largest.bytes;
  agreed.shape = sums[0];
  agreed.is_uniform = largest.is_not_uniform == 0;
  agreed.has_any_collective = has_collective(steps);
  agreed.has_other_collectives = uniform_shape_of(steps) == 0;
  for (std::size_t i = 0; i < variants.size(); ++i) {
    Obstacle& obstacle = agreed.obstacles[i] = static_cast<Obstacle>(largest.obstacles[i]);
    if (obstacle == Obstacle::none && variants[i].calls == Variant::Calls::partitioned && spare_bytes != 0)
      obstacle = Obstacle::unequal_counts;
  }
  return largest.has_changed != 0;
}

}  // namespace teamtune::detail
