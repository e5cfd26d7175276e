#pragma once

#include <string>
#include <teamtune/settings.hpp>
#include <vector>

namespace teamtune::detail {

/// One direction of a heat map.
struct GridSide {
  std::string axis;
  std::string title;
  /// What to show for some values. These come first, in this order, and the others follow sorted.
  Settings labels{};
};

/// What the axes of one problem mean to the search, the table and the report, which know none by name.
/// The kind supplies this and the journal keeps it. An empty name means that no axis has that role.
struct Roles {
  std::string kind;

  /// The fastest config at each value of this axis is a finalist, and the table lists every finalist.
  std::string group_axis{};
  std::vector<std::string> group_order{};
  /// The fastest config at each value of this one is a finalist too.
  std::string subgroup_axis{};

  /// A config axis that buys speed with memory, and the fact that has its bytes. Of tied winners the least wins.
  std::string spare_axis{};
  std::string spare_fact{};
  /// For its chart: what the memory holds, and how to read the axis.
  std::string spare_name{};
  std::string spare_caption{};

  /// The config axes whose product is the threads in a GPU block, each with the number to assume for a word.
  Settings block_axes{};
  /// A block with fewer threads is expected to be slow.
  double fewest_threads = 0;

  /// Problem axes: a message's bytes, the number of processes, and how often a set-up is used.
  std::string size_axis{};
  std::string world_axis{};
  std::string repeats_axis{};
  /// The config axis that counts the polls for progress during an overlap.
  std::string poll_axis{};

  /// The heat map's rows, and as far as it has them, its columns and panels.
  std::vector<GridSide> grid{};
  std::string grid_title{};
  /// What a reader must know to use the line of C++.
  std::string cpp_note{};

  /// Whether other workloads' bandwidth is given as a share of this one's.
  bool is_ceiling = false;
  /// Whether a winner enters the table only once a whole program has borne it out.
  bool needs_proof = false;
};

}  // namespace teamtune::detail
