// Which of the gemv kernels a config means, and with what league and scratch.

#include "team/gemv_kernels.hpp"

namespace teamtune::kernels {

template <class Vector>
std::function<void()> zeroing(const Vector& y) {
  return [y] { Kokkos::deep_copy(ExecutionSpace(), y, 0); };
}

template <class Form, int Lanes, int Rows, int Width, class Scalar, class Layout>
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

  const int tile = smaller(stretch, tile_bytes / static_cast<int>(sizeof(Scalar)));
  const int blocks = pieces(data.a.extent_int(0), Rows);
  const League league = std::is_same_v<Form, ThreadPerRow> ? one_per_thread(blocks) : League(blocks);
  const auto with = [&](auto staged) {
    return team_for<Form>(league.times(split),
                          Gemv<Scalar, Layout, Lanes, Rows, Width, staged()>{
                              data, config.vector_length(), config.scratch_level(), tile, split, stretch});
  };
  const bool is_plain = std::is_same_v<Form, TeamPerRow> && Lanes * Rows * Width * split == 1;
  if (is_plain && config.scratch_level() < 0) return team_for(league, PlainGemv<Scalar, Layout>{data});
  Launch launch = config.scratch_level() < 0 ? with(std::false_type()) : with(std::bool_constant<Width == 1>());
  if (split > 1) launch.before(zeroing(data.y));
  return launch.scratch_per_team(ScratchView<Scalar*>::shmem_size(tile));
}

// Each step below turns one option into a compile-time constant.

template <int Lanes, int Rows, int Width, class Scalar, class Layout>
Launch choose_form(const GemvData<Scalar, Layout>& data, const Config& config) {
  if (config.text("form") == "team_per_row") return gemv_form<TeamPerRow, Lanes, Rows, Width>(data, config);
  return gemv_form<ThreadPerRow, Lanes, Rows, Width>(data, config);
}

template <int Lanes, int Rows, class Scalar, class Layout>
Launch choose_loads(const GemvData<Scalar, Layout>& data, const Config& config) {
  if constexpr (on_gpu) {
    // A GPU thread loads up to 16 bytes at once, if they are aligned; every row must then be, and x.
    constexpr int width = 16 / sizeof(Scalar);
    const bool aligned = data.x.size() % width == 0 && config.scratch_level() < 0;
    if (aligned && config.text("loads") == "wide") return choose_form<Lanes, Rows, width>(data, config);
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

template <class Scalar, class Layout>
Launch gemv_panels(const GemvData<Scalar, Layout>& data, const Config& config) {
  using Panel = GemvPanel<Scalar, Layout>;
  const int cols = data.a.extent_int(1);
  const int widest = config.small_size("panel_width");
  // A narrow last panel would leave the threads that take it idle.
  const int width = smaller(widest, 8 * pieces(pieces(cols, pieces(cols, widest)), 8));
  const std::int64_t panels = std::int64_t{pieces(data.a.extent_int(0), Panel::height)} * pieces(cols, width);
  const Panel panel{data, width};
  Launch launch = team_for(panels, panel);
  if (!panel.is_alone()) launch.before(zeroing(data.y));
  return launch;
}

template <class Scalar, class Layout>
Launch gemv_launch(const GemvData<Scalar, Layout>& data, const Config& config) {
  const std::string form = config.text("form");
  if (form == "nested") return gemv_form<Nested, 1, 1, 1>(data, config);
  if constexpr (std::is_same_v<Layout, Kokkos::LayoutRight>) {
    if (form == "panel") throw Skip("the panel form is for layout=left");
    return choose_lanes(data, config);
  } else {
    return form == "panel" ? gemv_panels(data, config) : choose_form<1, 1, 1>(data, config);
  }
}

template Launch gemv_launch(const GemvData<double, Kokkos::LayoutRight>&, const Config&);
template Launch gemv_launch(const GemvData<double, Kokkos::LayoutLeft>&, const Config&);
template Launch gemv_launch(const GemvData<float, Kokkos::LayoutRight>&, const Config&);
template Launch gemv_launch(const GemvData<float, Kokkos::LayoutLeft>&, const Config&);

}  // namespace teamtune::kernels
