#include "runtime/site/events.hpp"

#include <fmt/format.h>

#include "runtime/measure/folder_files.hpp"
#include "support/files.hpp"
#include "support/json.hpp"

namespace teamtune {

TEAMTUNE_JSON_FIELDS(ProblemId, machine, workload, problem)
TEAMTUNE_JSON_FIELDS(SiteEvent, kind, id, text, seconds, launch)

void add_event(const std::filesystem::path& folder, const SiteEvent& event) {
  append_to_marker(folder, dump(event) + '\n');
}

std::vector<SiteEvent> read_events(const std::filesystem::path& folder) {
  std::vector<SiteEvent> events;
  std::ifstream in = open_input(marker_file(folder));
  // A process that is killed may leave half a line.
  for (std::string text; std::getline(in, text) && is_json(text);) events.push_back(parse_json(text));
  return events;
}

}  // namespace teamtune
