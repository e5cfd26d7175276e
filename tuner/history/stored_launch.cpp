#include "history/stored_launch.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>

#include "support/escape.hpp"
#include "support/json.hpp"
#include "support/json_cursor.hpp"

namespace teamtune {
namespace {

constexpr int history_version = 1;

// In the order of Subject.
constexpr auto subject_words =
    std::to_array<std::string_view>({"benchmark", "kernel", "all_kernels", "wall", "figure", "wall_behind_figure",
                                     "region", "section", "copy", "fence", "mpi"});

Json encode_row(const Observation& row) {
  Json json{{"name", as_utf8(row.name)}};
  if (row.subject != Subject::benchmark) json["kind"] = subject_words.at(static_cast<std::size_t>(row.subject));
  if (row.seconds > 0) {
    json["seconds"] = row.seconds;
  } else {
    json[row.skipped ? "skipped" : "error"] = row.cause;
  }
  if (row.repetition_variance > 0) json["variance"] = row.repetition_variance;
  if (row.kernel_launches > 0) json["launches"] = row.kernel_launches;
  if (row.rough) json["rough"] = true;
  if (row.minor) json["minor"] = true;
  if (!row.details.empty()) json["details"] = row.details;
  return json;
}

Subject decode_subject(std::string_view word) {
  const auto* found = std::ranges::find(subject_words, word);
  if (found == subject_words.end()) throw InputError(fmt::format("a row is of the unknown kind '{}'", word));
  return static_cast<Subject>(found - subject_words.begin());
}

// A history may have millions of rows, so they never become trees.
Observation decode_stored_row(JsonCursor& cursor) {
  Observation row;
  cursor.members([&](std::string_view key) {
    const auto amount = [&] { return std::max(0.0, JsonCursor::value_of(cursor.number())); };
    if (key == "name") {
      row.name = cursor.string();
    } else if (key == "seconds") {
      row.seconds = amount();
    } else if (key == "variance") {
      row.repetition_variance = amount();
    } else if (key == "launches") {
      row.kernel_launches = amount();
    } else if (key == "kind") {
      row.subject = decode_subject(cursor.string());
    } else if (key == "error" || key == "skipped") {
      row.cause = cursor.string();
      row.skipped = key == "skipped";
    } else if (key == "rough" || key == "minor") {
      (key == "rough" ? row.rough : row.minor) = cursor.text_of_next() == "true";
    } else if (key == "details") {
      row.details = decode_settings(parse_json(cursor.text_of_next()));
    } else {
      cursor.skip();
    }
  });
  return row;
}

}  // namespace

std::string encode_stored_launch(const StoredLaunch& launch) {
  std::string text = dump_on_one_line({{"format", history_format},
                                       {"version", history_version},
                                       {"commit", launch.commit.name},
                                       {"commit_date", launch.commit.date},
                                       {"commit_subject", launch.commit.subject},
                                       {"machine_name", launch.machine_name},
                                       {"added", launch.added},
                                       {"date", launch.results.date},
                                       {"program", launch.results.program},
                                       {"machine", launch.results.machine}});
  text.pop_back();
  text += ", \"rows\": [";
  for (const char* separator = "\n"; const Observation& row : launch.results.observations)
    append_on_one_line(text += std::exchange(separator, ",\n"), encode_row(row));
  return text + "\n]}\n";
}

StoredLaunch decode_stored_launch(std::string_view text) {
  require_not_utf16(text);
  JsonCursor cursor(text);
  Json head = Json::object();
  StoredLaunch launch;
  const auto require_version = [&] {
    if (const int version = field_or(head, "version", history_version); version != history_version)
      throw InputError(
          fmt::format("it is of version {}, and this teamtune reads version {}", version, history_version));
  };
  cursor.members([&](std::string_view key) {
    if (key != "rows") {
      head[std::string(key)] = parse_json(cursor.text_of_next());
      return;
    }
    require_version();
    cursor.items([&] { launch.results.observations.push_back(decode_stored_row(cursor)); });
  });
  cursor.finish();
  if (field_or(head, "format", "") != history_format) throw InputError("it is no launch of a teamtune history");
  require_version();
  launch.commit = {.name = head.at("commit"),
                   .date = field_or(head, "commit_date", ""),
                   .subject = field_or(head, "commit_subject", "")};
  launch.machine_name = field_or(head, "machine_name", "");
  launch.added = head.at("added");
  launch.results.date = field_or(head, "date", "");
  launch.results.program = field_or(head, "program", "");
  launch.results.machine = decode_settings(head.at("machine"));
  return launch;
}

}  // namespace teamtune
