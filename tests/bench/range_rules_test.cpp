#include "devices.hpp"

namespace teamtune::test {
namespace {

Space space_of_range(const Declared& declared, const Backend& backend, detail::RangeShape own = {}) {
  return declared.space({detail::Span{.begin = 5, .end = 105, .own = own}, nullptr}, backend);
}

Settings on_gpu_with(const Value& occupancy, const Value& bounds) {
  return {{"schedule", "static"}, {"chunk_size", "auto"}, {"occupancy", occupancy}, {"launch_bounds", bounds}};
}

TEST(GpuRanges, TryOccupancyAndLaunchBoundsApart) {
  const Space space = space_of_range(Declared(detail::range_kind()), described_gpu());
  const auto pasted = [&](const Settings& config) {
    return detail::range_kind().cpp({}, {}, {.config = config, .facts = candidate_of(space, config).facts});
  };

  EXPECT_THAT(space, testing::SizeIs(11));
  EXPECT_THAT(legal_configs(space), testing::SizeIs(11));
  EXPECT_EQ(pasted(on_gpu_with("auto", "512x3")),
            "auto policy = Kokkos::RangePolicy<Kokkos::LaunchBounds<512, 3>>(5, 105);");
  EXPECT_EQ(pasted(on_gpu_with(50, "none")),
            "auto policy = Kokkos::Experimental::prefer(Kokkos::RangePolicy<>(5, 105), "
            "Kokkos::Experimental::DesiredOccupancy(50));");
}

TEST(GpuRanges, RefuseWhatWasNotCompiled) {
  const Launch launch(detail::Span(), nullptr);
  const auto resolve = [&](const Settings& config) {
    return [=] { kind_of(launch).resolve(config, launch, {}, described_gpu()); };
  };
  EXPECT_THAT(resolve(on_gpu_with(101, "none")), skips("up to 100"));
  EXPECT_THAT(resolve(on_gpu_with("auto", "96x5")), skips("not compiled for"));
  EXPECT_THAT(resolve(on_gpu_with(50, "64x1")), skips("own launch bounds"));
}

TEST(GpuRanges, IgnoreTheScheduleButRunTheUsersOwnPolicy) {
  const Declared declared(detail::range_kind());

  const auto legal = legal_configs(space_of_range(declared, described_gpu(), {.is_dynamic = true, .bounds = {96, 5}}));

  EXPECT_EQ(legal.front(), "schedule=dynamic chunk_size=auto occupancy=auto launch_bounds=96x5");
  // The six bounds on offer, and five occupancies with its own.
  EXPECT_THAT(legal, testing::SizeIs(12));
}

TEST(GpuRanges, OnHipTryOnlyLaunchBounds) {
  Declared declared(detail::range_kind());
  EXPECT_THAT(space_of_range(declared, described_amd_gpu()), testing::SizeIs(6));

  declared.setup.replaced = {{.name = "occupancy", .values = {50}}, {.name = "launch_bounds", .values = {"none"}}};
  EXPECT_THAT(space_of_range(declared, described_amd_gpu()).back().skip_reason,
              testing::HasSubstr("ignores occupancy"));
}

TEST(GpuRanges, OnSyclTryOnlyChunksThatFitAWorkGroup) {
  const Space space = space_of_range(Declared(detail::range_kind()), described_sycl_gpu());

  // auto, 16, 32, 64 and 128, which holds the whole range.
  EXPECT_THAT(legal_configs(space), testing::SizeIs(5));
  EXPECT_THAT(space.back().skip_reason, testing::HasSubstr("at most 512"));
  EXPECT_EQ(detail::range_kind().cpp({}, {}, {.config = space[1].config, .facts = space[1].facts}),
            "auto policy = Kokkos::RangePolicy<>(5, 105, Kokkos::ChunkSize(16));");
}

TEST(CpuRanges, MeasureOneChunkThatHoldsEverything) {
  const auto legal = legal_configs(space_of_range(Declared(detail::range_kind()), described_cpu()));
  // auto, which is 1 here, and 4, 16, 64 and 256, under each schedule.
  EXPECT_THAT(legal, testing::SizeIs(10));
}

}  // namespace
}  // namespace teamtune::test
