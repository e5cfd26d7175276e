#pragma once

// A walk on a GPU. Its kernel gets the functor as an argument, and not through constant memory.

#include <teamtune/detail/cuda_walk.hpp>

namespace teamtune::detail {

template <class Functor>
struct Looping {
  KOKKOS_FORCEINLINE_FUNCTION const Functor& walked() const { return held; }

  Functor held;
};

template <class Index, class Tag, int Rank, class Space, class SomeBody, class Functor>
void walk_on_gpu(const std::string& name, const Space& space, const Cells& cells, const Walk& walk,
                 const SomeBody& body, const Functor& functor) {
  using Loop = GpuLoop<Index, Tag, Rank>;
  const Loop loop(cells, walk);
  with_bounds_of<walk_bounds, (SomeBody::copies >> copy::gpu_walks)>(walk.bounds, [&](auto bounds) {
    if constexpr (has_own_kernel<Tag, SomeBody>()) {
      launch_own_kernel<Tag, decltype(bounds)>(name, space, loop, walk.block, body, functor);
    } else {
      using Properties = Kokkos::Experimental::WorkItemProperty;
      using Hint =
          std::conditional_t<sizeof(Functor) <= largest_argument, Properties::HintLightWeight_t, Properties::None_t>;
      using Base = std::conditional_t<SomeBody::is_reduction, Reducing<Functor, ResultOf<SomeBody>>, Looping<Functor>>;
      using Range =
          typename Tagged<Kokkos::RangePolicy, Tag, Kokkos::IndexType<std::uint32_t>, decltype(bounds), Hint>::type;
      body.launch(name, Range(space, 0, loop.strides.threads), WalkKernel<Tag, Base, Loop>(functor, loop));
    }
  });
}

}  // namespace teamtune::detail
