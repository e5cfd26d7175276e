#include "platform/build_facts.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "platform/build_digest.hpp"
#include "platform/host.hpp"

namespace teamtune {
namespace {

std::string binding() {
  if (openmp_cpus().empty()) return "none";
  std::vector<std::string> settings;
  for (const char* name : {"OMP_PROC_BIND", "OMP_PLACES", "GOMP_CPU_AFFINITY", "KMP_AFFINITY"}) {
    if (const std::string value = environment(name); !value.empty())
      settings.push_back(fmt::format("{}={}", name, value));
  }
  return fmt::to_string(fmt::join(settings, " "));
}

}  // namespace

Settings build_facts() {
  return {{"cpu", cpu_model()}, {"binding", binding()}, {"compiler", backend().compiler}, {"build", build_digest()}};
}

Settings build_facts(const Backend& device) {
  Settings facts{{"backend", device.name}, {"threads", device.concurrency}, {"kokkos", device.kokkos_version}};
  if (!device.is_host()) facts.set("gpu", device.gpu);
  facts.update(build_facts());
  return facts;
}

}  // namespace teamtune
