#include "output/profile/machine.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "support/json.hpp"

namespace teamtune {
namespace {

// Kokkos makes one number of a version, as 1220 of 12.2.0. Before 4.0 it has only a 1 for NVCC.
std::string compiler_name(const std::string& family, const std::string& number) {
  const int version = std::atoi(number.c_str());
  if (family == "NVCC") return version < 100 ? family : fmt::format("NVCC {}.{}", version / 100, version / 10 % 10);
  if (family != "GNU" && family != "CLANG") return family + ' ' + number;
  return fmt::format("{} {}.{}.{}", family == "GNU" ? "GCC" : "Clang", version / 100, version / 10 % 10, version % 10);
}

std::string compilers_of(const Counts& counts) {
  const std::string_view prefix = counters::compiler_facts;
  std::vector<std::string> names;
  for (const auto& [key, by_rank] : counts.facts) {
    if (key.starts_with(prefix)) names.push_back(compiler_name(key.substr(prefix.size()), counts.fact(key)));
  }
  return fmt::to_string(fmt::join(names, ", "));
}

}  // namespace

Json machine_json(const Profile& profile) {
  const Counts& counts = profile.gathered;
  Json machine = Json::object();
  const auto add = [&](const char* key, const std::string& value) {
    if (!value.empty() && value != counters::unknown_version) machine[key] = value;
  };
  for (const char* key : {counters::host_fact, counters::cpu_fact, counters::gpu_fact, counters::backend_fact})
    add(key, counts.fact(key));
  if (const int threads = std::atoi(counts.fact(counters::threads_fact).c_str()); threads > 0)
    machine["threads"] = threads;
  machine["nodes"] = counts.nodes;
  add("kokkos", counts.fact(counters::kokkos_fact));
  add("mpi", profile.its_mpi());
  add("compiler", compilers_of(counts));
  return machine;
}

}  // namespace teamtune
