#include "launch/mdrange/resolve.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <bit>
#include <cmath>
#include <limits>

#include "launch/size_or_auto.hpp"
#include "launch/threads.hpp"

namespace teamtune {
namespace {

// On a GPU a tile is a block of threads.
void check_block(const detail::PerDimension& tile, double cells, const detail::Box& box, const Backend& backend) {
  int most = std::min(box.block_threads_max, backend.team_threads_max);
  // Kokkos rounds a reduction's block up to a power of two, and joins the results of up to 512 threads.
  if (box.is_reduction) most = static_cast<int>(std::bit_floor(static_cast<unsigned>(std::min(most, 512))));
  if (cells > most)
    throw Skip(
        fmt::format("a tile of {:.0f} is over the {} threads that {} allows this kernel", cells, most, backend.name));

  // A reduction's block is flat. Otherwise Kokkos cuts one that is too deep, and leaves part of each tile undone.
  if (box.is_reduction || box.rank == 2) return;
  const std::int64_t depth = box.rank == detail::max_rank ? tile[4] * tile[5] : tile.at(box.rank - 1);
  if (depth > backend.block_depth_max) {
    throw Skip(fmt::format("{} is over {}, the most that a {} block takes in its last dimension",
                           box.rank == detail::max_rank ? "tile_4 times tile_5" : tile_axis(box.rank - 1),
                           backend.block_depth_max, backend.name));
  }
}

double count_tiles(const detail::PerDimension& tile, const detail::Box& box) {
  double tiles = 1;
  for (int i = 0; i < box.rank; ++i)
    tiles *= std::ceil(static_cast<double>(box.extent(i)) / static_cast<double>(tile.at(i)));
  return tiles;
}

}  // namespace

detail::PerDimension resolve_tile(const Settings& config, const detail::Box& box, const Backend& backend) {
  detail::PerDimension tile{};
  double cells = 1;
  for (int i = 0; i < box.rank; ++i) {
    const int asked = size_or_zero(config, tile_axis(i));
    std::int64_t size = asked > 0 ? asked : box.automatic_tile.at(i);
    // What hangs over the edge is idle threads on a GPU, but nothing at all on a CPU.
    if (backend.is_host()) size = std::min(size, std::max<std::int64_t>(1, box.extent(i)));
    tile.at(i) = size;
    cells *= static_cast<double>(size);
  }
  if (!backend.is_host()) check_block(tile, cells, box, backend);
  if (std::max(cells, count_tiles(tile, box)) > std::numeric_limits<int>::max())
    throw Skip("Kokkos may count tiles, and their cells, in an int");
  return tile;
}

std::optional<detail::PerDimension> legal_tile(const Choice& choice, const detail::Box& box) {
  // An entry of a higher rank is for another kernel.
  if (choice.config.find(tile_axis(box.rank)) != nullptr) return std::nullopt;
  return if_legal(choice, [&] { return resolve_tile(choice.config, box, backend()); });
}

bool idles_threads(const detail::PerDimension& tile, const detail::Box& box, const Backend& backend) {
  return has_too_few_pieces(count_tiles(tile, box), count_tiles(box.own_tile, box), backend);
}

std::optional<detail::PerDimension> detail::tile_for(const Choice& choice, const Box& box) {
  const auto tile = legal_tile(choice, box);
  return tile && is_for_other_threads(choice, backend()) && idles_threads(*tile, box, backend()) ? std::nullopt : tile;
}

}  // namespace teamtune
