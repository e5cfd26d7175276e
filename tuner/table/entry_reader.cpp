#include "table/entry_reader.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <teamtune/errors.hpp>

#include "journal/roles.hpp"
#include "support/json.hpp"
#include "table/facts.hpp"

namespace teamtune {
namespace {

// Outlining an entry and reading it are one walk, so that they refuse the same. Only with `Keeps` does it fill `row`.
template <bool Keeps>
class EntryReader {
 public:
  EntryReader(JsonCursor& cursor, std::string& fault, TableRow& row) : cursor_(cursor), fault_(fault), row_(row) {}

  EntryOutline entry() {
    outline_.text = cursor_.text_of([&] {
      if (is_next('{', "an object")) cursor_.members([&](std::string_view name) { field(name); });
    });
    field_ = {};
    require(outline_.workload.data() != nullptr, "workload");
    require(!outline_.problem.empty(), "problem");
    require(!outline_.machine.empty(), "machine");
    require(has_best_, "best");
    require(has_default_, "default");
    return outline_;
  }

  void settings(Settings& values) {
    settings(values, [](std::string_view /*name*/) { return nullptr; });
  }

 private:
  void field(std::string_view name) {
    field_ = name;
    if (name == "workload") {
      if (is_next('"', "a string")) outline_.workload = cursor_.string();
      if constexpr (Keeps) row_.workload = outline_.workload;
    } else if (name == "problem") {
      outline_.problem = cursor_.text_of([&] { settings(row_.problem); });
    } else if (name == "machine") {
      outline_.machine = cursor_.text_of_next();
    } else if (name == "best") {
      has_best_ = true;
      settings(row_.best);
    } else if (name == "default") {
      has_default_ = true;
      settings(row_.default_config);
    } else if (name == "facts") {
      facts();
    } else if (name == "fallback") {
      timed(row_.fallback, nullptr);
    } else if (name == "ties") {
      list(row_.ties, [&](Settings& tie) { timed(tie, nullptr); });
    } else if (name == "variants") {
      list(row_.finalists, [&](Finalist& finalist) {
        outline_.has_finalists = true;
        timed(finalist.config, &finalist.seconds);
      });
    } else {
      evidence(name);
    }
  }

  // No answer depends on these, but a listing and a merge do.
  void evidence(std::string_view name) {
    if (name == "verdict") {
      if (is_next('"', "a string")) row_.is_undecided = cursor_.string() == "undecided";
    } else if (name == "speedup") {
      number_or_null();
    } else if (name == "speedup_interval") {
      interval();
    } else if (name == "left_out") {
      left_out();
    } else {
      cursor_.skip();
    }
  }

  void number_or_null() {
    if (cursor_.is_at_number() || is_next('n', "a number")) cursor_.skip();
  }

  void interval() {
    if (cursor_.peek() == 'n') return cursor_.skip();
    if (!is_next('[', "a list of two ends")) return;
    int ends = 0;
    cursor_.items([&] {
      ++ends;
      number_or_null();
    });
    if (ends != 2 && fault_.empty()) note(fmt::format("expected two ends, found {}", ends));
  }

  void left_out() {
    bool has_reason = false;
    Settings config;
    with_config(config, [&](std::string_view name) {
      has_reason = has_reason || name == "reason";
      if (name != "reason" || is_next('"', "a reason in words")) cursor_.skip();
    });
    require(has_reason, "reason");
  }

  void facts() {
    outline_.kernel = outline_.family = {};
    outline_.is_exact_only = false;
    settings(row_.facts, [&](std::string_view name) -> std::string_view* {
      if (name == wrong_at_fact) outline_.is_exact_only = true;
      if (name == kernel_fact) return &outline_.kernel;
      return name == kernel_family_fact ? &outline_.family : nullptr;
    });
  }

  // `place_for` says where the text of a value is wanted, if anywhere.
  template <class PlaceFor>
  void settings(Settings& values, const PlaceFor& place_for) {
    if constexpr (Keeps) values = {};
    if (!is_next('{', "an object of axis values")) return;
    cursor_.members([&](std::string_view name) {
      std::string_view* const place = place_for(name);
      const bool is_number = cursor_.is_at_number();
      if (!is_number && !is_next('"', "a number or a word for each name")) return;
      if (!Keeps && place == nullptr) return cursor_.skip();
      const std::string_view text = is_number ? cursor_.number() : cursor_.string();
      if (place != nullptr) *place = text;
      if constexpr (Keeps) values.set(name, is_number ? Value(JsonCursor::value_of(text)) : Value(std::string(text)));
    });
  }

  // An object with a config. `other` takes each of its other members.
  template <class Other>
  void with_config(Settings& config, const Other& other) {
    if (!is_next('{', "an object with a config")) return;
    bool has_config = false;
    cursor_.members([&](std::string_view name) {
      if (name != "config") return other(name);
      has_config = true;
      settings(config);
    });
    require(has_config, "config");
  }

  // It must have its time too, if `seconds` is not null.
  void timed(Settings& config, double* seconds) {
    bool has_seconds = seconds == nullptr;
    with_config(config, [&](std::string_view name) {
      if (name != "seconds" || seconds == nullptr) {
        cursor_.skip();
      } else if (cursor_.is_at_number() || is_next('0', "a number of seconds")) {
        has_seconds = true;
        const std::string_view number = cursor_.number();
        if constexpr (Keeps) *seconds = JsonCursor::value_of(number);
      }
    });
    require(has_seconds, "seconds");
  }

  template <class Item, class Read>
  void list(std::vector<Item>& items, const Read& read) {
    items.clear();
    if (cursor_.peek() == 'n') return cursor_.skip();
    if (Item unused; is_next('[', "a list")) cursor_.items([&] { read(Keeps ? items.emplace_back() : unused); });
  }

  // Takes the value if it is not as expected.
  bool is_next(char first, const char* expected) {
    if (cursor_.peek() == first) return true;
    note_other(expected);
    return false;
  }
  [[gnu::cold]] void note_other(const char* expected) {
    const std::string_view found = cursor_.text_of_next();
    if (fault_.empty()) note(fmt::format("expected {}, found {}", expected, parse_json(found).type_name()));
  }
  void require(bool is_there, const char* name) {
    if (!is_there && fault_.empty()) note(fmt::format("{}: it is missing", name));
  }
  [[gnu::cold]] void note(const std::string& cause) {
    fault_ = field_.empty() ? cause : fmt::format("{}: {}", field_, cause);
  }

  JsonCursor& cursor_;
  std::string& fault_;
  TableRow& row_;
  EntryOutline outline_;
  std::string_view field_;
  bool has_best_ = false;
  bool has_default_ = false;
};

template <class Read>
void read_whole(std::string_view text, TableRow& row, const Read& read) {
  JsonCursor cursor(text);
  std::string fault;
  read(EntryReader<true>(cursor, fault, row));
  if (!fault.empty()) throw InputError(fault);
}

}  // namespace

EntryOutline outline_entry(JsonCursor& cursor, std::string& fault) {
  TableRow unused;
  return EntryReader<false>(cursor, fault, unused).entry();
}

TableRow read_entry(std::string_view text, Settings machine) {
  TableRow row;
  row.machine = std::move(machine);
  read_whole(text, row, [](EntryReader<true> reader) { reader.entry(); });
  std::ranges::stable_sort(row.finalists, {}, &Finalist::seconds);
  return row;
}

Settings read_problem(std::string_view text) {
  TableRow row;
  read_whole(text, row, [&](EntryReader<true> reader) { reader.settings(row.problem); });
  return std::move(row.problem);
}

}  // namespace teamtune
