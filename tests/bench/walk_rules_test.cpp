#include <random>

#include "devices.hpp"
#include "launch/walk.hpp"

namespace teamtune::test {
namespace {

using detail::Walk;
using testing::Contains;
using testing::Each;
using testing::HasSubstr;
using testing::Not;

constexpr detail::Forms gpu_forms{.has_walk = true, .has_blocks = true, .has_bounds = true, .has_every_range = false};

Launch range_of(std::int64_t size, const detail::Forms& forms, bool is_reduction = false) {
  return {detail::Span{.begin = 0, .end = size, .is_reduction = is_reduction, .forms = forms}, nullptr};
}

TEST(Divisor, GivesTheExactQuotientUnderTwoToThe31) {
  std::mt19937_64 random(1);
  const auto any_size = [&] { return static_cast<std::uint32_t>((random() >> 33U) >> (random() % 31)); };
  for (int i = 0; i < 200'000; ++i) {
    const std::uint32_t value = std::max(1U, any_size());
    const std::uint32_t number = i % 2 == 0 ? any_size() : 0x7fffffffU / value * value - (i % 4 / 2);
    const detail::Divisor divisor = detail::divisor_of(value);
    const auto high = static_cast<std::uint32_t>((std::uint64_t{number} * divisor.factor) >> 32U);
    ASSERT_EQ((high + number) >> divisor.shift, number / value) << number << " / " << value;
  }
}

TEST(Strides, GiveAGpusThreadsEachCellOnce) {
  std::mt19937 random(1);
  for (int round = 0; round < 500; ++round) {
    detail::Cells cells{.rank = 2,
                        .extent = {1 + static_cast<int>(random() % 300), 1 + static_cast<int>(random() % 40)}};
    Walk walk{.form = round % 2 == 0 ? Walk::Form::flat : Walk::Form::rows,
              .is_left = true,
              .items = 1 + static_cast<int>(random() % 9)};
    ASSERT_TRUE(order_cells(cells, walk, true, false));
    const detail::Strides strides = strides_of(cells, walk);
    std::vector<int> visits(cells.end);
    const std::int64_t step = strides.step.value;
    // A launch has whole blocks.
    for (std::int64_t thread = 0; thread < strides.threads + 255; ++thread) {
      const std::int64_t first = thread + (thread / step * step * (strides.items - 1));
      for (std::int64_t cell = first; cell < std::min(cells.end, first + (strides.items * step)); cell += step)
        ++visits[cell];
    }
    ASSERT_THAT(visits, Each(1));
  }
}

TEST(Walks, OnAGpuLeaveOverTwoToThe31CellsToKokkos) {
  detail::Cells cells{.rank = 2, .extent = {1 << 16, 1 << 15}};
  Walk walk{.is_left = true, .items = 1};
  EXPECT_FALSE(order_cells(cells, walk, true, false));
  EXPECT_TRUE(order_cells(cells, walk, false, false));
  EXPECT_EQ(cells.end, std::int64_t{1} << 31);
}

TEST(Walks, AreAllThatAnInstrumentedRangeHasOnAGpu) {
  const Declared declared(detail::range_kind());
  const auto legal = legal_configs(declared.space(range_of(1 << 20, gpu_forms), described_gpu()));
  EXPECT_THAT(legal, Contains("launch_bounds=256x2 launch_form=flat launch_items=4 launch_block=64"));
  EXPECT_THAT(std::vector(legal.begin() + 1, legal.end()), Each(HasSubstr("launch_form=flat")));
}

TEST(Walks, AreFirstTriedWithAsManyItemsAsStillFillAGpu) {
  const Declared declared(detail::range_kind());
  const auto guessed_items = [&](std::int64_t size, bool is_reduction) {
    std::vector<std::string> items;
    for (const Candidate& candidate : declared.space(range_of(size, gpu_forms, is_reduction), described_gpu())) {
      if (candidate.outlook == first_guess) items.push_back(candidate.config.text_or("launch_items", ""));
    }
    return items;
  };
  EXPECT_THAT(guessed_items(1 << 12, false), testing::ElementsAre("auto"));
  EXPECT_THAT(guessed_items(1 << 22, false), testing::ElementsAre("2"));
  EXPECT_THAT(guessed_items(1 << 16, true), testing::ElementsAre("auto"));
  EXPECT_THAT(guessed_items(1 << 22, true), testing::ElementsAre("16"));
}

TEST(Walks, AreLeftOutByAListForThePolicysAxes) {
  Declared declared(detail::range_kind());
  declared.setup.replaced = {{.name = "chunk_size", .values = {4}}};
  EXPECT_THAT(legal_configs(declared.space(range_of(1000, {.has_walk = true}), described_cpu())),
              Each(Not(HasSubstr("launch_form"))));
}

TEST(Walks, TakeFewerItemsAThreadAtAFarSmallerSize) {
  const Walk tuned{.items = 16};
  EXPECT_EQ(fitted(tuned, walked_by(range_of(1 << 24, gpu_forms)), described_gpu()).items, 16);
  EXPECT_EQ(fitted(tuned, walked_by(range_of(1 << 16, gpu_forms)), described_gpu()).items, 1);
  EXPECT_EQ(fitted(tuned, walked_by(range_of(40, {.has_walk = true})), described_cpu()).items, 0);
}

TEST(Walks, KeepEachItemOnItsGpuThreadOnlyWithOneItemAThread) {
  const auto reorders = [](const Value& items, bool is_reduction) {
    return departure_of_form({{"launch_form", "flat"}, {"launch_items", items}},
                             walked_by(range_of(1000, gpu_forms, is_reduction)), described_gpu())
        .reorders;
  };
  EXPECT_FALSE(reorders("auto", false));
  EXPECT_TRUE(reorders(2, false));
  EXPECT_TRUE(reorders("auto", true));
}

TEST(Walks, RefuseWhatTheKernelIsNotCompiledFor) {
  const auto resolve = [](const Settings& changes) {
    Settings config{{"launch_form", "flat"}, {"launch_items", 2}, {"launch_block", 128}};
    config.update(changes);
    return [config] { resolve_form(config, walked_by(range_of(1000, gpu_forms)), described_gpu()); };
  };
  EXPECT_THAT(resolve({{"launch_form", "simd"}}), skips("not compiled for launch_form=simd"));
  EXPECT_THAT(resolve({{"launch_form", "light"}}), skips("not compiled for launch_form=light"));
  EXPECT_THAT(resolve({{"launch_bounds", "64x1"}}), skips("launch_bounds=64x1"));
  EXPECT_THAT(resolve({{"launch_block", 512}}), skips("whole warps"));
  EXPECT_THAT(resolve({{"launch_block", 100}}), skips("whole warps"));
}

}  // namespace
}  // namespace teamtune::test
