#pragma once

// How a table knows a kernel: by the names of its types, among all those of the program.

#include <string>
#include <teamtune/detail/site.hpp>

namespace teamtune {

struct KernelIdentity {
  /// The same in every build and folder, as long as the types of the policy, functor and results keep their names.
  std::string name;
  /// A compiler numbers the lambdas of a function, so one that is added takes the name of another. This covers every
  /// kernel whose name differs only in such numbers, and the size of each functor.
  std::string family;
};

void register_kernel(const detail::KernelType& kernel);

const KernelIdentity& identity_of(const detail::KernelType& kernel);

/// Whether some kernel of this program has this `name`.
bool has_kernel_named(const std::string& name);

}  // namespace teamtune
