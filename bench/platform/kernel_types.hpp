#pragma once

// A kernel's identity, as a table spells it.

#include <optional>
#include <string>
#include <teamtune/detail/kernel_type.hpp>

namespace teamtune {

/// See `name_of` and `family_of`.
struct KernelIdentity {
  std::string name;
  std::string family;
};

const KernelIdentity& identity_of(const detail::KernelType& kernel);

/// How many of the program's kernels have a functor of this one's size.
std::size_t count_like(const detail::KernelType& kernel);

/// The hash that a name or a family spells; none for any other text.
std::optional<std::uint64_t> identity_hash(const std::string& text);

}  // namespace teamtune
