#include "launch_place.hpp"

#include <dlfcn.h>
#include <unwind.h>

#include <algorithm>
#include <bit>

namespace teamtune::tool {
namespace {

struct OwnerSearch {
  std::uintptr_t launch_id;
  std::uintptr_t address = 0;
  std::uintptr_t stack_pointer = 0;
  bool is_found = false;
};

// Ends at the first frame that lies wholly above the launch's number.
_Unwind_Reason_Code visit_frame(_Unwind_Context* frame, void* data) {
  auto& search = *static_cast<OwnerSearch*>(data);
  if (::_Unwind_GetCFA(frame) > search.launch_id) {
    search.is_found = search.address != 0;
    return _URC_END_OF_STACK;
  }
  search.address = ::_Unwind_GetIP(frame);
  search.stack_pointer = ::_Unwind_GetCFA(frame);
  return _URC_NO_REASON;
}

}  // namespace

// Unwinding takes a microsecond. So most launches only look whether a known place's address is where it was before.
// That word could be left over from an earlier launch, which the launches that do unwind would show.
[[gnu::noinline]] std::size_t LaunchPlaces::number_of(const void* launch_id) {
  constexpr std::uint64_t always_unwound = 16;
  constexpr std::uint64_t unwinding_period = 61;
  const auto* frame = static_cast<const std::uintptr_t*>(__builtin_frame_address(0));
  const std::ptrdiff_t depth = static_cast<const std::uintptr_t*>(launch_id) - frame;
  ++launches_;
  if (launches_ > always_unwound && launches_ % unwinding_period != 0) {
    const auto fits = [&](const Place& place) {
      return place.depth == depth && place.slot > 0 && frame[place.slot] == place.address;
    };
    if (std::ranges::count_if(places_, fits) == 1) return std::ranges::find_if(places_, fits) - places_.begin();
  }

  OwnerSearch search{.launch_id = reinterpret_cast<std::uintptr_t>(launch_id)};
  ::_Unwind_Backtrace(visit_frame, &search);
  Place place{.address = search.is_found ? search.address : 0, .depth = depth, .slot = 0};
  if (search.is_found) place.slot = std::bit_cast<const std::uintptr_t*>(search.stack_pointer) - frame - 1;
  while (place.slot > 0 && frame[place.slot] != place.address) --place.slot;
  auto known = std::ranges::find(places_, place.address, &Place::address);
  if (known == places_.end()) known = places_.insert(known, place);
  *known = place;
  return known - places_.begin();
}

std::int64_t LaunchPlaces::offset_of(std::size_t number) const {
  const auto* address = std::bit_cast<const char*>(places_.at(number).address);
  Dl_info object{};
  return ::dladdr(address, &object) != 0 ? address - static_cast<const char*>(object.dli_fbase) : 0;
}

}  // namespace teamtune::tool
