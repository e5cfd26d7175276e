#pragma once

// What each family of MPI libraries does about algorithms. The one in use is the one whose variables exist.

#include <string>
#include <vector>

#include "mpi/exchange/algorithm.hpp"

namespace teamtune {

class AlgorithmFamily {
 public:
  virtual ~AlgorithmFamily() = default;

  /// The control variable that takes an algorithm's number.
  virtual std::string variable(const CollectiveName& collective) const = 0;
  virtual std::vector<Algorithm> list(const CollectiveName& collective) const = 0;
  /// What the call lacks for the algorithm to run; empty when it is not known to lack anything.
  virtual std::string lack(const CollectiveName& collective, const std::string& algorithm, const CallShape& shape,
                           std::int64_t segment_bytes) const = 0;
  /// Collective. What keeps the rest of the library from taking the call. Throws Skip where nothing would.
  virtual Overrides clear_the_way(const CollectiveName& collective) const = 0;
  /// What makes the library return an error where it would fall back; empty if nothing does.
  virtual Overrides forbid_fallback() const { return {}; }
};

const AlgorithmFamily& mpich_algorithms();
const AlgorithmFamily& open_mpi_algorithms();

/// Or a library that derives from it.
bool is_mpich();

/// As in MPIR_CVAR_IALLREDUCE_TREE_KVAL.
std::string mpich_variable(const CollectiveName& collective, const std::string& rest);
/// As in "algorithm=MPIR_Allreduce_intra_ring", which MPICH's selection files use.
std::string mpich_key(const CollectiveName& collective, const std::string& algorithm);

/// The names in one of MPICH's descriptions, in the order of their numbers. Before 4.1 its lines are joined with
/// nothing between them, so a name is the longest end of the word before a dash that `is_name` accepts.
std::vector<std::string> names_in_description(const std::string& description,
                                              const std::function<bool(const std::string&)>& is_name);

}  // namespace teamtune
