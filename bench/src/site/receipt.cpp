#include "site/receipt.hpp"

#include <fmt/format.h>

#include <teamtune/detail/json.hpp>
#include <teamtune/files.hpp>

#include "worker/assignment.hpp"

namespace teamtune {

void add_to_receipt(const std::filesystem::path& folder, const SiteEvent& event) {
  const Json line = Json::array({event.kind, event.id.machine, event.id.workload, encode(event.id.problem), event.text,
                                 event.seconds, event.launch});
  if (!(std::ofstream(receipt_file(folder), std::ios::app) << dump(line) + '\n' << std::flush))
    throw RunError(fmt::format("cannot write {}: {}", receipt_file(folder).string(), system_error_text()));
}

std::vector<SiteEvent> read_receipt(const std::filesystem::path& folder) {
  std::vector<SiteEvent> events;
  std::ifstream in = open_input(receipt_file(folder));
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
