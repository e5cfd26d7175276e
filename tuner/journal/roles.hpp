#pragma once

#include <optional>
#include <string>
#include <teamtune/settings.hpp>
#include <vector>

#include "measure/experiment.hpp"
#include "support/json_fwd.hpp"

namespace teamtune {

class ProblemRecord;
struct Timed;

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

  /// A config with this axis takes more than a policy to apply. The fastest without it is a finalist too, and the table
  /// has that for an application which asks only for a policy. What `needs_proof` is launched in any form.
  std::string form_axis{};
  /// Values that move items between cores, and so take data out of the caches in which the next kernel would find it.
  Settings moves_items{};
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

  /// Whether the config has a cost in its program that its own time does not show.
  bool slows_others(const Settings& config) const;
};

/// The fact of a finalist that holds its C++ to paste.
inline constexpr const char* cpp_fact = "cpp";

/// The fact of a config that needs work done once before its first launch or repeat: how long that takes.
inline constexpr const char* setup_fact = "setup_seconds";

/// A finalist has this fact, as "no", when nothing checked its output.
inline constexpr const char* verified_fact = "verified";

inline bool is_unverified(const Settings& facts) { return facts.text_or(verified_fact, "") == "no"; }

/// A config with this fact is measured, but cannot win until the user allows it in the way that the fact says.
inline constexpr const char* needs_fact = "needs";

inline bool is_withheld(const Settings& facts) { return facts.find(needs_fact) != nullptr; }

/// The fact of a site's config that tells its kernel from others with the same label.
inline constexpr const char* kernel_fact = "kernel";
inline constexpr const char* source_fact = "source";

/// An entry with this fact answers only for its own problem, since its winner was wrong on the one that the fact names.
inline constexpr const char* wrong_at_fact = "wrong_at";

/// Leaves out the roles that no axis has.
Json encode(const Roles& roles);
Roles decode_roles(const Json& json);

/// The record's own, or those that it implies if it was made without them.
Roles roles_of(const ProblemRecord& record);
/// The same for a search. Other tuners' recordings state none either.
Roles roles_of(const std::optional<Roles>& stated, const Space& space);

/// A finalist as C++ to paste.
std::string cpp_of(const ProblemRecord& record, const Timed& finalist);
/// The file of a site's kernel, with its line where that is known. Empty when no finalist says.
std::string source_of(const ProblemRecord& record);

}  // namespace teamtune
