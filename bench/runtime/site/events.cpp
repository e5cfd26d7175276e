#include "runtime/site/events.hpp"

#include <fmt/format.h>

#include "runtime/measure/folder_files.hpp"
#include "runtime/measure/request_json.hpp"
#include "support/files.hpp"
#include "support/json.hpp"

namespace teamtune {

TEAMTUNE_JSON_FIELDS(Frame, file, address)
TEAMTUNE_JSON_FIELDS(CallStack, frames, types)
TEAMTUNE_JSON_FIELDS(SiteEvent, kind, id, text, seconds, launch, is_instrumented, stack)

void add_event(const std::filesystem::path& folder, const SiteEvent& event) {
  append_to_marker(folder, dump(event) + '\n');
}

std::vector<SiteEvent> EventReader::read_new() {
  std::vector<SiteEvent> events;
  std::ifstream in = open_input(marker_file(folder_));
  in.seekg(offset_);
  Json line;
  for (std::string text; std::getline(in, text); offset_ += std::ssize(text) + 1) {
    try {
      events.push_back(parse_json_into(line, text));
    } catch (const InputError&) {
      // A process that is killed may leave half a line.
      break;
    }
  }
  return events;
}

std::vector<SiteEvent> read_events(const std::filesystem::path& folder) { return EventReader(folder).read_new(); }

}  // namespace teamtune
