#include "run/plan/findings.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <zlib.h>

#include <cmath>
#include <teamtune/once.hpp>
#include <teamtune/problem.hpp>
#include <vector>

#include "launch/declare.hpp"
#include "support/files.hpp"

namespace teamtune {
namespace {

// A checksum with a public definition, since `check` compares it with one from another build.
std::string digest_with(const std::string& so_far, const std::filesystem::path& file) {
  if (std::filesystem::exists(file) && !std::filesystem::is_regular_file(file))
    throw InputError(fmt::format("the input {} is not a plain file", file.string()));
  std::ifstream in = open_input(file);
  const auto add = [](uLong sum, const char* bytes, std::size_t count) {
    return crc32_z(sum, reinterpret_cast<const Bytef*>(bytes), count);
  };
  uLong sum = add(0, so_far.data(), so_far.size());
  make_once(so_far + file_stamp(file), std::tie(sum), [&] {
    std::vector<char> block(1U << 20U);
    while (in.read(block.data(), std::ssize(block)).gcount() > 0) sum = add(sum, block.data(), in.gcount());
  });
  return fmt::format("{:08x}", sum);
}

bool still_hold(const std::vector<std::string>& files, const std::string& digest) {
  std::string now;
  try {
    for (const std::string& file : files) now = digest_with(now, file);
  } catch (const InputError&) {
    return false;
  }
  return files.empty() || now == digest;
}

// The plan may have derived its sizes from a file long before.
bool derives_alike(const Setup& setup) {
  const WorkloadSpec& spec = setup.workload->spec();
  bool is_alike = true;
  make_once(fmt::format("derived {} {} {}", spec.name, setup.problem.key(), setup.findings->digest), std::tie(is_alike),
            [&] {
              Settings again = setup.problem;
              if (spec.derive) spec.derive(again);
              is_alike = again == setup.problem;
            });
  return is_alike;
}

}  // namespace

void Problem::found(const std::string& name, const Value& value) {
  require_untuned();
  const WorkloadSpec& spec = setup_.workload->spec();
  if (name == input_digest || setup_.problem.find(name) != nullptr || find_axis(spec.problem_axes, name) != nullptr ||
      find_axis(spec.config_axes, name) != nullptr)
    throw InputError(fmt::format("workload {}: found() needs a name of its own, and {} is taken", spec.name, name));
  if (value.is_number() && !std::isfinite(value.number()))
    throw InputError(fmt::format("workload {}: the value found for {} is not finite", spec.name, name));
  setup_.findings->values.set(name, value);
}

void Problem::reads(const std::string& file) {
  require_untuned();
  detail::Findings& findings = *setup_.findings;
  findings.digest = digest_with(findings.digest, file);
  findings.files.push_back(file);
}

void Problem::default_launch(const Settings& config) {
  require_untuned();
  require_config(setup_.workload->spec(), config);
  setup_.findings->default_launch.update(config);
}

Settings whole_problem(const Setup& setup) {
  Settings problem = setup.problem;
  problem.update(setup.findings->values);
  if (!setup.findings->files.empty()) problem.set(input_digest, setup.findings->digest);
  return problem;
}

void require_unedited_input(const Setup& setup) {
  const detail::Findings& findings = *setup.findings;
  if (!findings.files.empty() && !(still_hold(findings.files, findings.digest) && derives_alike(setup)))
    throw InputError(
        fmt::format("{} has changed while the command ran; run it again", fmt::join(findings.files, " or ")));
}

bool has_same_input(const ProblemRecord& record) {
  return still_hold(record.files, record.id.problem.text_or(input_digest, ""));
}

}  // namespace teamtune
