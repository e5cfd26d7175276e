#include <teamtune/detail/kinds.hpp>

#include "devices.hpp"
#include "launch/team/resolve.hpp"
#include "launch/team/space.hpp"

namespace teamtune::test {
namespace {

// Its registers allow 512 threads in a block, and AUTO gives 128.
class HeavyKernel final : public detail::Kernel {
 public:
  int team_size(TeamSize which, const TeamShape& shape) const override {
    return (which == TeamSize::largest ? 512 : 128) / std::max(1, shape.vector_length);
  }
  void launch(const std::string& /*label*/, const detail::Shape& /*shape*/) const override {}
};

Launch heavy(League league = 1000) { return {detail::Teams{.league = league}, std::make_shared<HeavyKernel>()}; }

Settings gpu_facts(const TeamShape& shape, const Launch& launch, const detail::ConfigUse& use = {}) {
  return resolve_teams(shape, launch, use, described_gpu()).facts;
}

TEST(GpuTeams, TakeOnlyPowersOfTwoUpToAWarpAsVectorLength) {
  EXPECT_EQ(gpu_facts({.vector_length = 32}, heavy()).at("resolved_team_size"), 4);
  EXPECT_THAT([] { gpu_facts({.vector_length = 24}, heavy()); }, skips("powers of two up to 32"));
  EXPECT_THAT([] { gpu_facts({.vector_length = 64}, heavy()); }, skips("powers of two up to 32"));
}

TEST(GpuTeams, AreHeldToTheKernelsLimitAtTheirVectorLength) {
  EXPECT_EQ(gpu_facts({.team_size = 64, .vector_length = 8}, heavy(one_per_thread(1000))).at("league_size"), 16);
  EXPECT_THAT([] { gpu_facts({.team_size = 65, .vector_length = 8}, heavy()); },
              skips("over the 64 that Kokkos allows"));
}

TEST(GpuTeams, NeedTheirThreadsScratchToFitToo) {
  const Launch launch = heavy().scratch_per_team(8 << 10).scratch_per_thread(512);
  EXPECT_EQ(gpu_facts({.team_size = 64, .scratch_level = 0}, launch).at("scratch_bytes"), 40960);
  EXPECT_THAT([&] { gpu_facts({.scratch_level = 0}, launch); }, skips("needs 73728 bytes of level 0"));
}

TEST(GpuTeams, OfOneThreadMultiplyLevel1Scratch) {
  const Launch launch = heavy(1 << 20).scratch_per_team(1 << 20);
  EXPECT_EQ(gpu_facts({.team_size = 512, .scratch_level = 1}, launch).at("scratch_total_bytes"), 528 << 20);
  EXPECT_THAT([&] { gpu_facts({.team_size = 1, .scratch_level = 1}, launch); }, skips("over an eighth of the memory"));
}

TEST(GpuTeams, GetATokenForEachResidentHolder) {
  const auto tokens = [](Holder holder, double factor) {
    return gpu_facts({}, heavy(), {.axes = {}, .pools = {{holder, factor, 16}}}).at("tokens");
  };
  EXPECT_EQ(tokens(Holder::team, 1), 2112);
  EXPECT_EQ(tokens(Holder::team, 1.2), 2535);
  EXPECT_EQ(tokens(Holder::thread, 1), 270336);
  EXPECT_THAT([&] { tokens(Holder::team, 0.9); }, skips("can run dry"));
}

TEST(GpuTeams, HaveASpaceOfEveryShapeThatFits) {
  Declared declared(detail::team_kind());
  const auto space = [&] { return team_space(declared.setup, [](const Config&) { return heavy(); }, described_gpu()); };
  // 10, 9, ... 5 team sizes at the six vector lengths, one of each under the name of AUTO.
  EXPECT_THAT(legal_configs(space()), testing::SizeIs(45));

  declared.setup.replaced = {{.name = "team_size", .values = {32}}, {.name = "vector_length", .values = {"auto", 1}}};
  EXPECT_EQ(space().back().skip_reason, "this is the same launch as vector_length=auto");
}

TEST(Options, AreCombinedOnlyWhereTheFactoryReadsThem) {
  Declared declared(detail::team_kind());
  declared.workload.option("form", {"x", "y"}).option("a", {1, 2, 3}).option("b", {1, 2}).option("c", {1, 2, 3, 4});
  declared.setup.replaced = {{.name = "team_size", .values = {"auto"}}, {.name = "vector_length", .values = {"auto"}}};
  std::size_t calls = 0;
  const auto factory = [&](const Config& config) {
    ++calls;
    // An earlier axis that only a later one's second value leads to.
    if (config.text("form") == "x" && config.size("b") == 2) config.size("a");
    if (config.text("form") == "y") config.size("c");
    return heavy();
  };

  EXPECT_THAT(legal_configs(team_space(declared.setup, factory, described_gpu())), testing::SizeIs(1 + 3 + 4));
  EXPECT_EQ(calls, 1 + 6 + 4);
}

TEST(Options, ThatAreNarrowedKeepTheirOtherWordsForTheUser) {
  Declared declared(detail::team_kind());
  declared.workload.option("form", {"x", "y", "z"}).option("form", {"x", "z"});
  const Axis& form = *find_axis(declared.workload.spec().config_axes, "form");

  EXPECT_THAT(form.values, testing::ElementsAre("x", "z"));
  EXPECT_THAT(parse_axis_values(form, "y"), testing::ElementsAre("y"));
  EXPECT_THROW(parse_axis_values(form, "w"), InputError);
}

TEST(GpuTeams, FollowAWavefrontOf64) {
  Declared declared(detail::team_kind());

  const Space space = team_space(declared.setup, [](const Config&) { return heavy(); }, described_amd_gpu());

  EXPECT_THAT(legal_configs(space), testing::Contains("team_size=8 vector_length=64 scratch=none"));
  EXPECT_EQ(team_roles(described_amd_gpu()).fewest_threads, 128);
}

TEST(GpuTeams, OnSyclAllHaveLevel1ScratchAtOnce) {
  const auto total = [](const Backend& backend) {
    return resolve_teams({.team_size = 512, .scratch_level = 1}, heavy(4096).scratch_per_team(1024), {}, backend)
        .facts.at("scratch_total_bytes");
  };
  EXPECT_EQ(total(described_gpu()), 528 * 1024);
  EXPECT_EQ(total(described_sycl_gpu()), 4096 * 1024);
}

TEST(GpuTeams, HaveTheirFixedScratchBesideAnyLevel) {
  const Launch launch = heavy().fixed_scratch(16).scratch_per_team(40 << 10);
  const Settings config{{"team_size", 64}, {"vector_length", "auto"}, {"scratch", "level1"}};

  EXPECT_EQ(detail::team_kind().cpp({.name = "declared", .run = {}}, {},
                                    {.config = config, .facts = gpu_facts(shape_of(config), launch)}),
            "auto policy = Kokkos::TeamPolicy<>(1000, 64, 1).set_scratch_size(0, Kokkos::PerTeam(16))"
            ".set_scratch_size(1, Kokkos::PerTeam(40960));");
  EXPECT_THAT([&] { gpu_facts({.scratch_level = 0}, launch); }, skips("needs 40976 bytes of level 0"));
  EXPECT_THAT([] { gpu_facts({}, heavy().fixed_scratch(1 << 20)); }, skips("needs 1048576 bytes of level 0"));
}

TEST(CpuTeams, TryOnePoolWithSpareTokensOnlyOnThreads) {
  Declared declared(detail::team_kind());
  declared.workload.tokens();
  declared.setup.replaced = {{.name = "team_size", .values = {"auto"}}};
  const auto pools = [&](const char* name) {
    Backend backend = described_cpu();
    backend.name = name;
    const auto factory = [](const Config& config) {
      config.token_pool_size(Holder::thread, 1);
      return heavy();
    };
    return legal_configs(team_space(declared.setup, factory, backend));
  };

  EXPECT_THAT(pools("OpenMP"), testing::ElementsAre(testing::EndsWith("token_factor=1")));
  EXPECT_THAT(pools("Threads"),
              testing::ElementsAre(testing::EndsWith("token_factor=1"), testing::EndsWith("token_factor=1.1")));
}

TEST(GpuTeams, StartFromAStatedDefaultAndTryLaunchBounds) {
  Declared declared(detail::team_kind());
  declared.workload.launch_bounds().default_launch({{"team_size", 20}, {"vector_length", 8}});
  const auto factory = [](const Config& config) {
    config.text("launch_bounds");
    return heavy();
  };

  const Space space = team_space(declared.setup, factory, described_gpu());

  EXPECT_EQ(legal_configs(space).front(), "team_size=20 vector_length=8 scratch=none launch_bounds=none");
  const Candidate bounded =
      candidate_of(space, {{"team_size", 20}, {"vector_length", 4}, {"scratch", "none"}, {"launch_bounds", "256x3"}});
  EXPECT_EQ(detail::team_kind().cpp(declared.workload.spec(), {}, {.config = bounded.config, .facts = bounded.facts}),
            "auto policy = Kokkos::TeamPolicy<Kokkos::LaunchBounds<256, 3>>(1000, 20, 4);");
}

}  // namespace
}  // namespace teamtune::test
