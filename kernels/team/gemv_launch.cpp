// Which of the gemv kernels a config means, and with what league and scratch.

#include <algorithm>
#include <numeric>

#include "team/gemv_kernels.hpp"
#include "team/gemv_panels.hpp"
#ifndef TEAMTUNE_GPU_BUILD
#include "team/gemv_streams.hpp"
#endif

namespace teamtune::kernels {

constexpr const char* too_many_rows = "there are too many rows to gain from this split";

template <class Vector>
std::function<void()> zeroing(const Vector& y) {
  return [y] { Kokkos::deep_copy(ExecutionSpace(), y, 0); };
}

template <class Form, int Lanes, int Rows, int Width, bool Askew, class Scalar, class Layout>
Launch gemv_form(const GemvData<Scalar, Layout>& data, const Config& config) {
  // Tiles that leave room in a CPU's L1 cache or a GPU's shared memory at level 0, and in L2 at level 1.
  const int tile_bytes = config.scratch_level() == 0 ? 16 << 10 : 256 << 10;
  const int cols = data.x.extent_int(0);
  // Stretches are whole multiples of this, so that each starts as well aligned as its row.
  constexpr int grain = 1024;
  const bool can_split = cols > grain && !std::is_same_v<Form, Nested>;
  const int stretch = can_split ? grain * pieces(pieces(cols, grain), config.small_size("split")) : cols;
  const int split = pieces(cols, stretch);
  if (can_split && config.size("split") > pieces(cols, grain))
    throw Skip("the rows are too short to split so many ways");
  if (on_gpu && split > 1 && std::int64_t{data.a.extent_int(0)} * split > 512 * multiprocessors())
    throw Skip(too_many_rows);

  const int tile = smaller(stretch, tile_bytes / static_cast<int>(sizeof(Scalar)));
  const int blocks = Gemv<Scalar, Layout, Lanes, Rows, Width, Askew, false>::count_blocks(data.a.extent_int(0));
  const League league = std::is_same_v<Form, ThreadPerRow> ? one_per_thread(blocks) : League(blocks);
  // Without bounds, a GPU compiler may issue the loads one by one to save registers.
  using Bounds = std::conditional_t<(on_gpu && Lanes * Rows > 1), Kokkos::LaunchBounds<512, 1>, Kokkos::LaunchBounds<>>;
  const auto with = [&](auto staged) {
    return team_for<Form, Bounds>(league.times(split),
                                  Gemv<Scalar, Layout, Lanes, Rows, Width, Askew, staged()>{
                                      data, config.vector_length(), config.scratch_level(), tile, split, stretch});
  };
  const bool is_plain = std::is_same_v<Form, TeamPerRow> && Lanes * Rows * Width * split == 1;
  if (is_plain && config.scratch_level() < 0) return team_for(league, PlainGemv<Scalar, Layout>{data});
  Launch launch = config.scratch_level() < 0 ? with(std::false_type()) : with(std::bool_constant<Width == 1>());
  if (split > 1) launch.before(zeroing(data.y));
  return launch.scratch_per_team(ScratchView<Scalar*>::shmem_size(tile));
}

// Each step below turns one option into a compile-time constant.

template <int Lanes, int Rows, int Width, bool Askew = false, class Scalar, class Layout>
Launch choose_form(const GemvData<Scalar, Layout>& data, const Config& config) {
  if (config.text("form") == "team_per_row") return gemv_form<TeamPerRow, Lanes, Rows, Width, Askew>(data, config);
  return gemv_form<ThreadPerRow, Lanes, Rows, Width, Askew>(data, config);
}

template <int Lanes, int Rows, class Scalar, class Layout>
Launch choose_loads(const GemvData<Scalar, Layout>& data, const Config& config) {
  if constexpr (on_gpu) {
    // A GPU thread loads up to 16 bytes at once, if they are aligned.
    constexpr int width = 16 / sizeof(Scalar);
    const std::string loads = config.scratch_level() < 0 ? config.text("loads") : "narrow";
    if (loads == "streamed") throw Skip("streamed loads are for the panel form");
    if (loads == "wide" && data.x.size() % width != 0) return choose_form<Lanes, Rows, width, true>(data, config);
    if (loads == "wide") return choose_form<Lanes, Rows, width>(data, config);
  }
  return choose_form<Lanes, Rows, 1>(data, config);
}

template <int Lanes, class Scalar, class Layout>
Launch choose_row_block(const GemvData<Scalar, Layout>& data, const Config& config) {
  return config.with_constant<1, 4>("row_block", [&](auto rows) { return choose_loads<Lanes, rows()>(data, config); });
}

template <class Scalar, class Layout>
Launch choose_lanes(const GemvData<Scalar, Layout>& data, const Config& config) {
  return config.with_constant<1, 4, on_gpu ? 4 : 16>(
      "lanes", [&](auto lanes) { return choose_row_block<lanes()>(data, config); });
}

/// The option is in bytes, for all streams together. Some CPUs do best a page ahead, and others with much less.
template <class Scalar>
int ahead_of(const Config& config, int streams) {
  return config.small_size("ahead") / streams / static_cast<int>(sizeof(Scalar));
}

template <class Scalar>
Launch gemv_streams([[maybe_unused]] const GemvData<Scalar, Kokkos::LayoutRight>& data,
                    [[maybe_unused]] const Config& config) {
#ifndef TEAMTUNE_GPU_BUILD
  const auto with_bytes = [&](auto bytes) {
    return config.with_constant<1, 2, 4, 8>("row_block", [&](auto streams) {
      const StreamedGemv<Scalar, streams(), bytes() / sizeof(Scalar)> kernel{data, ahead_of<Scalar>(config, streams())};
      return team_for(smaller(kernel.stream_rows(), ExecutionSpace().concurrency()), kernel);
    });
  };
  const std::size_t row_bytes = config.scratch_level() < 0 ? data.x.size() * sizeof(Scalar) : 0;
  if (row_bytes >= register_bytes) return with_bytes(std::integral_constant<int, register_bytes>());
  if (row_bytes >= 16) return with_bytes(std::integral_constant<int, 16>());
#endif
  throw Skip("the prefetch form is for a CPU, rows of 16 bytes or more and scratch=none");
}

template <class Scalar, class Layout>
Launch host_panels(const GemvData<Scalar, Layout>& data, const Config& config) {
  using Kernel = HostGemvPanel<Scalar, Layout>;
  const int rows = data.a.extent_int(0);
  const int cols = data.a.extent_int(1);
  const int widest = config.small_size("panel_width");
  const int threads = ExecutionSpace().concurrency();
  int down = pieces(rows, smaller(config.small_size("panel_height"), Kernel::max_height));
  int across = pieces(cols, widest);
  // Each thread gets as many panels. Those with whole rows need no atomics, so they are cut lower and not narrower.
  if (across == 1) {
    down = threads * pieces(down, threads);
  } else if (down < threads) {
    const int step = threads / std::gcd(threads, down);
    across = step * pieces(across, step);
  }
  // A narrow last panel would leave the threads that take it idle.
  const int width = smaller(widest, 8 * pieces(pieces(cols, across), 8));
  const Kernel kernel{{data, 16 * pieces(pieces(rows, down), 16), width}, ahead_of<Scalar>(config, Kernel::streams)};
  return team_for(kernel.count(), kernel);
}

template <int Width, int Depth, Loads How, class Scalar, class Layout>
Launch device_panels(const GemvData<Scalar, Layout>& data, const Config& config) {
  const int rows = data.a.extent_int(0);
  const int cols = data.a.extent_int(1);
  if (config.text("team_size") == "auto" || config.size("team_size") < config.size("panel_height"))
    throw Skip("on a GPU, the panel form needs a team_size of at least panel_height");
  // Panels are as well aligned as the columns, and about equally high.
  const int most = Width * config.small_size("panel_height");
  const int grain = std::gcd(std::gcd(rows, most), 128 / static_cast<int>(sizeof(Scalar)));
  const auto height_for = [&](int down) { return grain * pieces(pieces(rows, down), grain); };
  const int down = pieces(rows, most);
  const std::int64_t across = config.size("panels") * multiprocessors() / down;
  // Where panels have whole rows, every multiprocessor gets as many.
  const int height = across > 1 ? height_for(down) : height_for(multiprocessors() * pieces(down, multiprocessors()));
  if (across <= 1 && config.size("panels") > 1) throw Skip(too_many_rows);
  const int width = across > 1 ? pieces(cols, static_cast<int>(smaller<std::int64_t>(across, cols))) : cols;
  const GemvPanels<Scalar, Layout> panels{data, height, width};
  constexpr std::size_t piece = Width * sizeof(Scalar);
  // These bounds give a thread 64 registers.
  return team_for<Kokkos::LaunchBounds<1024, 1>>(
             panels.count(), DeviceGemvPanel<Scalar, Layout, Width, Depth, How>{panels, pieces(cols, width)})
      .scratch_per_team(piece)
      .scratch_per_thread(piece);
}

template <class Scalar, class Layout>
Launch gemv_panels(const GemvData<Scalar, Layout>& data, const Config& config) {
  if constexpr (on_gpu) {
    if (config.vector_length() > 1 || config.scratch_level() != 0)
      throw Skip("on a GPU, the panel form is for scratch=level0 and vector_length=auto");
    constexpr int width = 16 / sizeof(Scalar);
    const std::string loads = config.text("loads");
    if (loads == "narrow") return device_panels<1, 8, Loads::single>(data, config);
    if (loads == "streamed") return device_panels<width, 4, Loads::streamed>(data, config);
    return data.y.size() % width == 0 ? device_panels<width, 4, Loads::packed>(data, config)
                                      : device_panels<width, 4, Loads::single>(data, config);
  } else {
    return host_panels(data, config);
  }
}

template <class Scalar, class Layout>
Launch gemv_launch(const GemvData<Scalar, Layout>& data, const Config& config) {
  const std::string form = config.text("form");
  if (form == "nested") return gemv_form<Nested, 1, 1, 1, false>(data, config);
  if constexpr (std::is_same_v<Layout, Kokkos::LayoutRight>) {
    if (form == "panel") throw Skip("the panel form is for layout=left");
    return form == "prefetch" ? gemv_streams(data, config) : choose_lanes(data, config);
  } else {
    if (form == "prefetch") throw Skip("the prefetch form is for layout=right");
    return form == "panel" ? gemv_panels(data, config) : choose_form<1, 1, 1>(data, config);
  }
}

template Launch gemv_launch(const GemvData<double, Kokkos::LayoutRight>&, const Config&);
template Launch gemv_launch(const GemvData<double, Kokkos::LayoutLeft>&, const Config&);
template Launch gemv_launch(const GemvData<float, Kokkos::LayoutRight>&, const Config&);
template Launch gemv_launch(const GemvData<float, Kokkos::LayoutLeft>&, const Config&);

}  // namespace teamtune::kernels
