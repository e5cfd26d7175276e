#include <random>
#include <set>

#include "devices.hpp"

namespace teamtune::test {
namespace {

// With the tile that Kokkos gives it on a GPU.
detail::Box cube(int rank, std::int64_t edge) {
  detail::Box box{.rank = rank, .own_tile = {16, 2, 2, 2, 2, 1}, .inner_is_left = true, .block_threads_max = 1024};
  box.automatic_tile = box.own_tile;
  box.upper.fill(edge);
  return box;
}

Space space_of_box(const detail::Box& box, const Backend& backend) {
  return Declared(detail::mdrange_kind(box.rank)).space({box, nullptr}, backend);
}

std::string tile_axis(int dimension) { return "tile_" + std::to_string(dimension); }

detail::PerDimension resolve_tile(const Settings& config, const detail::Box& box, const Backend& backend) {
  const Launch launch(box, nullptr);
  return std::get<detail::PerDimension>(kind_of(launch).resolve(config, launch, {}, backend).shape);
}

auto on_the_gpu(const detail::Box& box, const std::vector<Value>& tile) {
  Settings config;
  for (int i = 0; i < box.rank; ++i) config.set(tile_axis(i), tile.at(i));
  return [=] { return resolve_tile(config, box, described_gpu()); };
}

TEST(GpuTiles, AreHeldToTheKernelsThreads) {
  detail::Box box = cube(3, 384);
  box.block_threads_max = 896;
  EXPECT_THAT(on_the_gpu(box, {224, "auto", "auto"})(), testing::ElementsAre(224, 2, 2, 0, 0, 0));
  EXPECT_THAT(on_the_gpu(box, {256, "auto", "auto"}), skips("a tile of 1024 is over the 896 threads"));
}

TEST(GpuTiles, OfAReductionAreRoundedUpToAPowerOfTwo) {
  detail::Box box = cube(3, 384);
  box.is_reduction = true;
  EXPECT_NO_THROW(on_the_gpu(box, {1, 1, 512})());
  EXPECT_THAT(on_the_gpu(box, {513, 1, 1}), skips("over the 512 threads"));
  box.block_threads_max = 384;
  EXPECT_THAT(on_the_gpu(box, {257, 1, 1}), skips("over the 256 threads"));
}

TEST(GpuTiles, AreHeldAtTheirStartWhereKokkosTurnsTheBlockRound) {
  detail::Box box = cube(3, 384);
  box.starts_in_depth = true;
  box.ends_in_depth = false;
  EXPECT_NO_THROW(on_the_gpu(box, {1, 2, 128})());
  EXPECT_THAT(on_the_gpu(box, {128, 2, 1}), skips("tile_0 is over 64"));
  box.rank = 6;
  EXPECT_THAT(on_the_gpu(box, {16, 8, 1, 1, 1, 1}), skips("tile_0 times tile_1 is over 64"));
}

TEST(GpuTiles, OfOneDimensionAreBlocksOfAnyLength) {
  const Space space = space_of_box(cube(1, 4096), described_gpu());
  EXPECT_THAT(legal_configs(space), testing::Contains("tile_0=1024"));
  EXPECT_THAT(detail::mdrange_kind(1).roles({}, space, described_gpu()).grid, testing::SizeIs(1));
}

TEST(GpuTiles, AreNoDeeperThanABlock) {
  EXPECT_NO_THROW(on_the_gpu(cube(2, 999), {1, 1024})());
  EXPECT_NO_THROW(on_the_gpu(cube(3, 999), {1, 16, 64})());
  EXPECT_THAT(on_the_gpu(cube(3, 999), {1, 1, 65}), skips("tile_2 is over 64"));
  EXPECT_NO_THROW(on_the_gpu(cube(4, 99), {1, 1, 128, 8})());
  EXPECT_THAT(on_the_gpu(cube(5, 99), {8, 1, 1, 1, 128}), skips("tile_4 is over 64"));
  EXPECT_THAT(on_the_gpu(cube(6, 16), {1, 1, 1, 1, 16, 8}), skips("tile_4 times tile_5"));
}

TEST(GpuTiles, StartFromKokkossOwnWhichIsNotMeasuredTwice) {
  const Space space = space_of_box(cube(2, 1024), described_gpu());

  EXPECT_EQ(legal_configs(space).front(), "tile_0=auto tile_1=auto");
  EXPECT_EQ(candidate_of(space, {{"tile_0", 16}, {"tile_1", 2}}).skip_reason,
            "this is the same launch as tile_0=auto tile_1=auto");
  // The pairs of powers of two with a product up to 1024.
  EXPECT_THAT(legal_configs(space), testing::SizeIs(66));
}

TEST(Tiles, OfAnyBoxAreDistinctAndFewEnoughToTry) {
  std::mt19937 random(3);
  for (int round = 0; round < 20; ++round) {
    detail::Box box = cube(2 + (round % 5), 0);
    for (std::int64_t& upper : box.upper) upper = 1 + static_cast<std::int64_t>(random() % (box.rank > 3 ? 9 : 500));
    std::set<std::string> launches;
    const Space space = space_of_box(box, round % 2 == 0 ? described_gpu() : described_cpu());
    for (const Candidate& candidate : space) {
      ASSERT_TRUE(!candidate.skip_reason.empty() || launches.insert(candidate.facts.key()).second)
          << candidate.config.text();
    }
    ASSERT_EQ(space.front().skip_reason, "");
    ASSERT_GT(launches.size(), space.size() / 2);
  }
}

}  // namespace
}  // namespace teamtune::test
