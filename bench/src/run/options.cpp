#include "run/options.hpp"

#include <teamtune/detail/json.hpp>
#include <teamtune/errors.hpp>

namespace teamtune {

NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(RunOptions, command, workloads, axes, out, seed, timeout_seconds, quick, cold_cache,
                                   kokkos_flags, earlier_workers, terminal)

std::string pack(const RunOptions& options) {
  try {
    return nlohmann::json(options).dump();
  } catch (const nlohmann::json::type_error&) {
    throw InputError("an argument or a value in the config file is not UTF-8 text");
  }
}

RunOptions unpack(const std::string& text) { return nlohmann::json::parse(text).get<RunOptions>(); }

}  // namespace teamtune
