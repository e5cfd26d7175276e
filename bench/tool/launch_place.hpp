#pragma once

#include <cstddef>
#include <cstdint>
#include <vector>

namespace teamtune::tool {

/// Tells kernels of one name apart by the code that launches them. Kokkos compiles that code for each functor, and
/// keeps the launch's number in its stack frame.
class LaunchPlaces {
 public:
  /// From 0 up, in the order in which they are met. `launch_id` is the address of that number.
  std::size_t number_of(const void* launch_id);
  /// From the start of its program or library, so that it is the same on every rank.
  std::int64_t offset_of(std::size_t number) const;

 private:
  struct Place {
    /// Where the launching code goes on. Zero when the stack could not be read.
    std::uintptr_t address;
    /// From our own frame up to the launch's number, and to the word that holds `address`, in words.
    std::ptrdiff_t depth;
    std::ptrdiff_t slot;
  };

  std::vector<Place> places_;
  std::uint64_t launches_ = 0;
};

}  // namespace teamtune::tool
