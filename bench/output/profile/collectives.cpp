#include "output/profile/collectives.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <teamtune/workload.hpp>

#include "compare/profile_rows.hpp"
#include "support/files.hpp"
#include "support/json.hpp"

namespace teamtune {
namespace {

// The built-in workload for a collective, in any of its forms, is its name in small letters. Null when there is none.
const Workload* workload_for(const std::string& call) {
  std::string name = call.substr(call.find('_') + 1);
  std::ranges::transform(name, name.begin(), [](unsigned char letter) { return std::tolower(letter); });
  if (name.starts_with('i')) name.erase(0, 1);
  for (const std::string_view form : {"_c", "_init"}) {
    if (name.ends_with(form)) name.resize(name.size() - form.size());
  }
  const auto found = std::ranges::find(workloads(), name, &Workload::name);
  return found == workloads().end() ? nullptr : &*found;
}

std::vector<ProfiledCall> calls_in(const Json& profile) {
  std::vector<ProfiledCall> calls;
  for (const Json& call : profile.at("mpi")) {
    const auto count = [&](const char* name, const Json& number) {
      if (!number.is_number() || number < 0 || number > 0x1p53)
        throw InputError(fmt::format("the {} of a call are not a number from 0 up", name));
      return number.get<std::int64_t>();
    };
    calls.push_back({.name = call.at("call"),
                     .bytes = count("bytes", call.at("bytes")),
                     .ranks = count("ranks", call.value("ranks", profile.value("ranks", Json(2)))),
                     .seconds = call.value("cost_seconds", call.at("seconds"))});
  }
  return calls;
}

}  // namespace

std::vector<ProfiledCollective> collectives_among(std::vector<ProfiledCall> calls) {
  constexpr std::size_t most_sizes = 6;
  std::ranges::stable_sort(calls, std::greater<>(), &ProfiledCall::seconds);
  std::vector<ProfiledCollective> collectives;
  for (const ProfiledCall& call : calls) {
    const Workload* workload = workload_for(call.name);
    if (workload == nullptr || call.ranks < 2 || call.bytes > max_int_size) continue;
    const bool has_sizes = find_axis(workload->spec().problem_axes, "bytes") != nullptr;
    if (has_sizes && call.bytes == 0) continue;
    auto found = std::ranges::find_if(collectives, [&](const ProfiledCollective& known) {
      return known.workload == workload->name() && known.ranks == call.ranks;
    });
    if (found == collectives.end())
      found = collectives.insert(found, {.workload = workload->name(), .ranks = call.ranks});
    if (found->sizes.size() == most_sizes) continue;
    // Reductions are tuned on whole doubles.
    const std::int64_t unit = workload->name().find("reduce") != std::string::npos ? sizeof(double) : 1;
    if (has_sizes) found->sizes.insert((call.bytes + unit - 1) / unit * unit);
    found->seconds += call.seconds;
  }
  std::ranges::stable_sort(collectives, std::greater<>(), &ProfiledCollective::seconds);
  return collectives;
}

std::vector<ProfiledCollective> read_profiled_collectives(std::filesystem::path path) {
  if (std::filesystem::is_directory(path)) path /= "profile.json";
  open_input(path);
  if (!std::filesystem::is_regular_file(path) || std::filesystem::file_size(path) > most_profile_bytes)
    throw InputError(path.string() + " is not a plain file within the limit of 64 MiB");
  const std::string text = read_file(path);
  auto collectives = collectives_among(in_file(path.string(), [&] { return calls_in(parse_profile(text)); }));
  if (collectives.empty())
    throw InputError(path.string() + " has no collective on two ranks or more that this program has a workload for");
  return collectives;
}

}  // namespace teamtune
