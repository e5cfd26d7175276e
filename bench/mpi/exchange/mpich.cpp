#include <fmt/format.h>

#include <algorithm>
#include <bit>
#include <set>
#include <utility>

#include "mpi/exchange/libraries.hpp"
#include "support/files.hpp"

namespace teamtune {
namespace {

bool is_name_letter(unsigned char letter) { return std::isalnum(letter) != 0 || letter == '_'; }

// The library has each key that it can read from a selection file as a string.
const std::set<std::string>& keys_in_library() {
  static const std::set<std::string> keys = [] {
    const std::string image = read_file(mpi_library_path());
    const std::string start = "algorithm=MPIR_";
    std::set<std::string> found;
    for (auto at = image.find(start); at != std::string::npos; at = image.find(start, at + 1)) {
      const auto name = image.begin() + static_cast<std::ptrdiff_t>(at + start.size());
      found.insert(start + std::string(name, std::find_if_not(name, image.end(), is_name_letter)));
    }
    return found;
  }();
  return keys;
}

int number_of(const std::string& variable, const std::string& name) {
  const auto names =
      names_in_description(control_description(variable), [&](const std::string& end) { return end == name; });
  return static_cast<int>(std::ranges::find(names, name) - names.begin());
}

// In 4.0.2 or 5.0.2, these give wrong data or corrupt the heap with a resized or a pair datatype.
bool is_faulty(const CollectiveName& collective, const std::string& name) {
  if (!collective.is_blocking) return false;
  if (collective.name == "allgather") return name == "k_brucks" || name.starts_with("recexch_");
  if (collective.name == "alltoall") return name == "k_brucks";
  return collective.name == "reduce_scatter_block" && name == "noncommutative";
}

class Mpich final : public AlgorithmFamily {
 public:
  std::string variable(const CollectiveName& collective) const override {
    return mpich_variable(collective, "INTRA_ALGORITHM");
  }

  std::vector<Algorithm> list(const CollectiveName& collective) const override {
    const auto is_name = [&](const std::string& end) { return keys_in_library().contains(mpich_key(collective, end)); };
    std::vector<Algorithm> algorithms;
    const auto names = names_in_description(control_description(variable(collective)), is_name);
    // Number 0 is the library's own choice.
    for (std::size_t number = 1; number < names.size(); ++number) {
      if (!names[number].empty()) algorithms.push_back(with_parameters(collective, names[number], number));
    }
    return algorithms;
  }

  std::string lack(const CollectiveName& collective, const std::string& algorithm, const CallShape& shape,
                   std::int64_t /*segment_bytes*/) const override {
    // It calls the same collective on the library's own communicators, which would be held to this choice too.
    if (algorithm.ends_with("smp")) return "other algorithms within it, which a choice by name rules out";
    if (algorithm == "ccl") return "a GPU vendor's collective library";
    const bool is_for_powers_of_two =
        algorithm.ends_with("noncommutative") || algorithm.ends_with("scatter_recursive_doubling_allgather");
    if (is_for_powers_of_two && !std::has_single_bit(static_cast<unsigned>(shape.ranks)))
      return "a number of ranks that is a power of two";
    // Before 4.0 the library does not check this itself.
    const bool splits_the_vector = algorithm == "reduce_scatter_allgather" || algorithm == "reduce_scatter_gather";
    if (splits_the_vector && std::cmp_less(shape.count, std::bit_floor(static_cast<unsigned>(shape.ranks))))
      return "an element for each rank";
    return collective.is_blocking && algorithm.ends_with("sendrecv_replace") ? "MPI_IN_PLACE" : "";
  }

  // The device has collectives of its own, such as those in shared memory, which ignore the algorithm's variable.
  Overrides clear_the_way(const CollectiveName& collective) const override {
    Overrides overrides{{mpich_variable(collective, "DEVICE_COLLECTIVE"), 0}};
    const std::string policy = "MPIR_CVAR_DEVICE_COLLECTIVES";
    if (has_control_variable(policy) && control_number(policy) == 0) overrides[policy] = number_of(policy, "percoll");
    return overrides;
  }

  Overrides forbid_fallback() const override {
    const std::string policy = "MPIR_CVAR_COLLECTIVE_FALLBACK";
    return has_control_variable(policy) ? Overrides{{policy, number_of(policy, "error")}} : Overrides();
  }

 private:
  static Algorithm with_parameters(const CollectiveName& collective, const std::string& name, std::size_t number) {
    using Stem = std::pair<const char*, const char*>;
    static constexpr auto radix_stems = std::to_array<Stem>({{"recursive_multiplying", "RECURSIVE_MULTIPLYING_KVAL"},
                                                             {"scatterv_", "SCATTERV_KVAL"},
                                                             {"recexch", "RECEXCH_KVAL"},
                                                             {"k_reduce_scatter", "RECEXCH_KVAL"},
                                                             {"k_dissemination", "DISSEM_KVAL"},
                                                             {"k_brucks", "BRUCKS_KVAL"},
                                                             {"tsp_brucks", "BRUCKS_KVAL"},
                                                             {"gentran_brucks", "BRUCKS_KVAL"},
                                                             {"tree", "TREE_KVAL"}});
    static constexpr auto segment_stems = std::to_array<Stem>(
        {{"tree", "TREE_PIPELINE_CHUNK_SIZE"}, {"tsp_ring", "RING_CHUNK_SIZE"}, {"gentran_ring", "RING_CHUNK_SIZE"}});
    const auto variable_among = [&](const auto& stems) -> std::string {
      for (const auto& [part, stem] : stems) {
        if (name.find(part) != std::string::npos && has_control_variable(mpich_variable(collective, stem)))
          return mpich_variable(collective, stem);
      }
      return {};
    };
    const bool is_unsegmented = collective.name == "bcast" && name == "tree";
    return {.name = name,
            .number = static_cast<int>(number),
            .radix_variable = variable_among(radix_stems),
            .segment_variable = is_unsegmented ? "" : variable_among(segment_stems),
            .is_faulty = is_faulty(collective, name)};
  }
};

}  // namespace

const AlgorithmFamily& mpich_algorithms() {
  static const Mpich family;
  return family;
}

bool is_mpich() {
  static const bool answer = has_control_variable(mpich_algorithms().variable({.name = "bcast"}));
  return answer;
}

std::string mpich_variable(const CollectiveName& collective, const std::string& rest) {
  std::string name = fmt::format("MPIR_CVAR_{}{}_{}", collective.is_blocking ? "" : "I", collective.name, rest);
  std::ranges::transform(name, name.begin(), [](unsigned char letter) { return std::toupper(letter); });
  return name;
}

std::string mpich_key(const CollectiveName& collective, const std::string& algorithm) {
  std::string function = (collective.is_blocking ? "" : "i") + collective.name;
  function.front() = static_cast<char>(std::toupper(function.front()));
  return fmt::format("algorithm=MPIR_{}_{}_{}", function, algorithm == "nb" ? "allcomm" : "intra", algorithm);
}

std::vector<std::string> names_in_description(const std::string& description,
                                              const std::function<bool(const std::string&)>& is_name) {
  const bool has_lines = description.find('\n') != std::string::npos;
  std::vector<std::string> names;
  for (auto dash = description.find(" - "); dash != std::string::npos; dash = description.find(" - ", dash + 1)) {
    const auto end = description.find_last_not_of(' ', dash) + 1;
    auto begin = end;
    while (begin > 0 && is_name_letter(description[begin - 1])) --begin;
    const auto before = begin == 0 ? std::string::npos : description.find_last_not_of(' ', begin - 1);
    if (has_lines && (before == std::string::npos || description[before] != '\n')) continue;
    while (!has_lines && begin < end && !is_name(description.substr(begin, end - begin))) ++begin;
    names.push_back(description.substr(begin, end - begin));
  }
  return names;
}

}  // namespace teamtune
