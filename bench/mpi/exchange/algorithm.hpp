#pragma once

// The algorithms that the MPI library has for a collective, and how to make it run one.

#include <cstdint>
#include <functional>
#include <string>
#include <teamtune/axis.hpp>
#include <teamtune/settings.hpp>
#include <vector>

#include "mpi/control_variables.hpp"

namespace teamtune {

/// A collective such as "allreduce". Nonblocking and persistent calls share their algorithms.
struct CollectiveName {
  std::string name;
  bool is_blocking = true;
};

/// One call, as far as it decides whether an algorithm can run.
struct CallShape {
  int ranks;
  /// Of one rank's part.
  std::int64_t count;
  std::int64_t bytes;
};

struct Algorithm {
  std::string name;
  int number = 0;
  /// The control variables for its parameters. Each is empty where it makes no difference.
  std::string radix_variable{};
  std::string segment_variable{};
  /// Whether it is known to go wrong in some legal call. It is then tried only when asked for by name, and gets no
  /// rule.
  bool is_faulty = false;
};

/// `algorithm`, `radix` and `segment_bytes`, each with `auto` first.
std::vector<Axis> algorithm_axes();

/// What the library says it has, without its own choice. Empty for a library that does not say.
const std::vector<Algorithm>& algorithms_of(const CollectiveName& collective);
/// Null when it has none of this name.
const Algorithm* find_algorithm(const CollectiveName& collective, const std::string& name);

/// Throws InputError unless the library has this algorithm for the collective, blocking or not.
void require_algorithm(const std::string& collective, const std::string& name);

/// The config's radix or segment size, or else the library's.
int parameter_value(const Settings& config, const char* axis, const std::string& variable);

/// Throws Skip where the library is known to run something else without a word, or to crash.
void require_fit(const CollectiveName& collective, const Settings& config, const CallShape& shape);

/// Collective. What makes the library run the config's algorithm; nothing for `auto`. It must hold while a communicator
/// is made, and during each call on it. Throws Skip, on every rank, where the library would not heed it.
Overrides overrides_for(const CollectiveName& collective, const Settings& config);

/// Collective. Throws Skip if the library, when told not to fall back from the config's algorithm, refuses `call`,
/// which returns MPI's code.
void require_heeded(const Settings& config, const std::function<int()>& call);

}  // namespace teamtune
