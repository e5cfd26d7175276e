#include "run/machine.hpp"

#include <fmt/format.h>
#include <mpi.h>

#include <algorithm>
#include <array>
#include <teamtune/errors.hpp>
#include <teamtune/files.hpp>
#include <teamtune/text.hpp>
#include <teamtune/workload.hpp>

#include "host.hpp"
#include "kokkos/runtime.hpp"

namespace teamtune {
namespace {

#ifdef __clang__
constexpr const char* compiler = "Clang " __clang_version__;
#else
constexpr const char* compiler = "GCC " __VERSION__;
#endif

// The library's own words up to the first comma or line end, with runs of blanks closed up.
std::string mpi_version() {
  std::array<char, MPI_MAX_LIBRARY_VERSION_STRING> buffer{};
  int length = 0;
  MPI_Get_library_version(buffer.data(), &length);
  std::string text = buffer.data();
  text = text.substr(0, text.find_first_of(",\n"));
  if (const auto label = text.find(" Version:"); label != std::string::npos) {
    text = fmt::format("{} {}", text.substr(0, label), trim(std::string_view(text).substr(text.find(':') + 1)));
  }
  return text;
}

std::string binding() {
  if (openmp_cpus().empty()) return "none";
  std::vector<std::string> settings;
  for (const char* name : {"OMP_PROC_BIND", "OMP_PLACES", "GOMP_CPU_AFFINITY", "KMP_AFFINITY"}) {
    if (const std::string value = environment(name); !value.empty())
      settings.push_back(fmt::format("{}={}", name, value));
  }
  return fmt::to_string(fmt::join(settings, " "));
}

// The part of the record that is known without starting Kokkos.
Settings facts_before_start(const RunOptions& options) {
  return {{"cpu", cpu_model()},
          {"binding", binding()},
          {"compiler", compiler},
          {"mpi", mpi_version()},
          {"build", digest(read_file("/proc/self/exe"))},
          {"cache", options.cold_cache ? "cold" : "warm"},
          {"sampling", options.quick ? "quick" : "full"}};
}

std::vector<std::string> find_warnings(const Backend& device) {
  std::vector<std::string> warnings;
  if (device.is_host() && device.concurrency > 1 && openmp_cpus().empty()) {
    warnings.emplace_back(
        "threads are not bound to cores, so times will wander; set OMP_PROC_BIND=spread OMP_PLACES=threads");
  }
  if (const std::size_t cpus = usable_cpus().size(); device.is_host() && std::cmp_greater(device.concurrency, cpus)) {
    warnings.push_back(fmt::format("oversubscribed: {} threads share {} CPUs, so times say little about a real run",
                                   device.concurrency, cpus));
  }
  if (device.debug ||
      !std::ranges::all_of(workloads(), [](const Workload& workload) { return workload.spec().optimized; })) {
    warnings.emplace_back("this is a debug build, whose winners need not be those of a release build");
  }
  return warnings;
}

}  // namespace

Machine describe_machine(const RunOptions& options) {
  const Backend& device = backend();
  Settings facts{{"backend", device.name}, {"threads", device.concurrency}, {"kokkos", device.kokkos_version}};
  if (!device.is_host()) facts.set("gpu", device.gpu);
  facts.update(facts_before_start(options));
  return {.id = digest(facts.key()), .facts = facts, .warnings = find_warnings(device)};
}

void require_same_machine(const Journal& journal, const Machine& machine, const std::filesystem::path& folder) {
  if (std::ranges::count(journal.machines(), machine.id, &Machine::id) > 0) return;
  for (const ProblemRecord& record : journal.problems()) {
    if (record.measurements().empty()) continue;
    const Settings& earlier = journal.machine(record.id.machine).facts;
    for (const auto& [name, value] : machine.facts) {
      if (earlier.text_or(name, "none") == value.text()) continue;
      throw InputError(fmt::format("{} holds measurements whose {} is '{}', not '{}'; choose another --out",
                                   folder.string(), name, earlier.text_or(name, "none"), value.text()));
    }
  }
}

std::filesystem::path default_folder(const RunOptions& options) {
  const std::string threads = fmt::format("{} {} {}", usable_cpus().size(), environment("OMP_NUM_THREADS"),
                                          fmt::join(options.kokkos_flags, " "));
  return std::filesystem::path("teamtune-results") / digest(facts_before_start(options).key() + threads);
}

}  // namespace teamtune
