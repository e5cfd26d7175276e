#include "runtime/site/events.hpp"

#include <fmt/format.h>

#include "runtime/measure/folder_files.hpp"
#include "support/files.hpp"
#include "support/json.hpp"

namespace teamtune {

void add_event(const std::filesystem::path& folder, const SiteEvent& event) {
  const Json line = Json::array({event.kind, event.id.machine, event.id.workload, encode(event.id.problem), event.text,
                                 event.seconds, event.launch});
  if (!(std::ofstream(marker_file(folder), std::ios::app) << dump(line) + '\n' << std::flush))
    throw RunError(fmt::format("cannot write {}: {}", marker_file(folder).string(), system_error_text()));
}

std::vector<SiteEvent> read_events(const std::filesystem::path& folder) {
  std::vector<SiteEvent> events;
  std::ifstream in = open_input(marker_file(folder));
  // A process that is killed may leave half a line.
  for (std::string text; std::getline(in, text) && Json::accept(text);) {
    const Json line = parse_json(text);
    events.push_back({.kind = line.at(0),
                      .id = {.machine = line.at(1), .workload = line.at(2), .problem = decode_settings(line.at(3))},
                      .text = line.at(4),
                      .seconds = line.at(5),
                      .launch = line.at(6)});
  }
  return events;
}

}  // namespace teamtune
