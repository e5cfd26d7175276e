#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <bit>
#include <teamtune/errors.hpp>

#include "mpi/exchange/libraries.hpp"
#include "mpi/world.hpp"

namespace teamtune {
namespace {

bool is_among(std::string_view word, std::initializer_list<std::string_view> words) {
  return std::ranges::count(words, word) > 0;
}

bool is_on_one_node() {
  const Communicator node(
      from_mpi<MPI_Comm>(MPI_Comm_split_type, world().comm(), MPI_COMM_TYPE_SHARED, 0, MPI_INFO_NULL));
  return detail::size_of(node.get()) == world().size();
}

// The component that outranks `ours` and does not pass the calls on; empty when there is none.
std::string rival_of(const std::string& ours) {
  const int priority = control_number(fmt::format("coll_{}_priority", ours));
  const bool is_local = is_on_one_node();
  for (const std::string& variable : control_variable_names()) {
    const std::string component = variable.substr(0, variable.rfind('_'));
    if (!variable.starts_with("coll_") || !variable.ends_with("_priority") || std::ranges::count(variable, '_') != 2)
      continue;
    const std::string name = component.substr(std::string_view("coll_").size());
    if (is_among(name, {"accelerator", "cuda", "ftagree", "inter", "libnbc", "monitoring", "self", "sync"})) continue;
    // These have no nonblocking collectives.
    if (ours == "libnbc" && is_among(name, {"acoll", "basic", "han", "sm", "tuned", "xhc"})) continue;
    if (name == "han" ? is_local : is_among(name, {"sm", "xhc"}) && !is_local) continue;
    if (has_control_variable(component + "_enable") && control_number(component + "_enable") == 0) continue;
    if (control_number(variable) > priority) return name;
  }
  return {};
}

class OpenMpi final : public AlgorithmFamily {
 public:
  std::string variable(const CollectiveName& collective) const override {
    return fmt::format("coll_{}{}_algorithm", collective.is_blocking ? "tuned_" : "libnbc_i", collective.name);
  }

  // The radix of a k-nomial tree is left out. It is one setting for the whole program, which no rule can carry.
  std::vector<Algorithm> list(const CollectiveName& collective) const override {
    const std::string prefix = variable(collective);
    std::vector<Algorithm> algorithms;
    for (const auto& [name, number] : control_choices(prefix)) {
      if (number == 0) continue;
      Algorithm& algorithm = algorithms.emplace_back(Algorithm{.name = name, .number = number});
      if (!collective.is_blocking) continue;
      // In 5.0, it gives wrong data with unlike send and receive types.
      algorithm.is_faulty = name == "sparbit";
      if (name == "chain") algorithm.radix_variable = prefix + "_chain_fanout";
      const bool is_tree = is_among(name, {"chain", "pipeline", "binary", "binary_tree", "split_binary_tree",
                                           "in-order_binary", "binomial", "knomial"});
      if (name == "segmented_ring" || (is_tree && is_among(collective.name, {"bcast", "reduce"})))
        algorithm.segment_variable = prefix + "_segmentsize";
    }
    return algorithms;
  }

  std::string lack(const CollectiveName& collective, const std::string& algorithm, const CallShape& shape,
                   std::int64_t segment_bytes) const override {
    const auto power_of_two = static_cast<int>(std::bit_floor(static_cast<unsigned>(shape.ranks)));
    const auto unless = [](bool holds, const char* what) { return holds ? "" : what; };
    const std::string& call = collective.name;
    if (algorithm == "two_proc") return unless(shape.ranks == 2, "two ranks");
    if (algorithm == "neighbor") return unless(shape.ranks % 2 == 0, "an even number of ranks");
    if (call == "allgather" && algorithm == "recursive_doubling")
      return unless(shape.ranks == power_of_two, "a number of ranks that is a power of two");
    if (algorithm == "rabenseifner" && call == "reduce" && !collective.is_blocking && shape.ranks <= 2)
      return "more than two ranks";
    if (algorithm == "rabenseifner") return unless(shape.count >= power_of_two, "more elements for so many ranks");
    if (algorithm.starts_with("scatter_allgather") ||
        (algorithm == "ring" && call == "allreduce" && collective.is_blocking))
      return unless(shape.count >= shape.ranks, "an element for each rank");
    if (algorithm == "segmented_ring")
      return unless(segment_bytes > 0 && shape.bytes >= shape.ranks * segment_bytes, "a segment for each rank");
    if (algorithm == "split_binary_tree")
      return unless(shape.count >= 2 && 2 * segment_bytes <= shape.bytes,
                    "a message that has two halves of whole segments");
    return {};
  }

  Overrides clear_the_way(const CollectiveName& collective) const override {
    static const std::array<std::string, 2> rivals{rival_of("libnbc"), rival_of("tuned")};
    if (const std::string& rival = rivals.at(collective.is_blocking ? 1 : 0); !rival.empty()) {
      throw Skip(
          fmt::format("Open MPI's {0} component would take the call; OMPI_MCA_coll_{0}_priority=0 stops that", rival));
    }
    if (!collective.is_blocking) return {};
    if (!control_text("coll_tuned_dynamic_rules_filename").empty())
      throw Skip("a file of rules is loaded, and would overrule the algorithm");
    if (control_number("coll_tuned_use_dynamic_rules") == 0)
      throw Skip("coll_tuned_use_dynamic_rules is held off, so Open MPI would ignore the algorithm");
    return {};
  }
};

}  // namespace

const AlgorithmFamily& open_mpi_algorithms() {
  static const OpenMpi family;
  return family;
}

}  // namespace teamtune
