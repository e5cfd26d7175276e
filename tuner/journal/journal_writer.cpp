#include "journal/journal_writer.hpp"

#include <fcntl.h>
#include <unistd.h>

#include <cerrno>
#include <chrono>
#include <teamtune/errors.hpp>
#include <thread>

#include "journal/proof.hpp"
#include "journal/roles.hpp"
#include "support/date.hpp"
#include "support/json.hpp"

namespace teamtune {
namespace {

// The supervisor holds the command lock throughout, and hands the append lock to each worker in turn.
// The kernel drops both when their holder dies, so neither can go stale.
enum class Lock : std::uint8_t { command, append };

bool try_lock(const Descriptor& file, Lock which, short type) {
  flock range{};
  range.l_type = type;
  range.l_start = static_cast<off_t>(which);
  range.l_len = 1;
  // Any other error means a file system without locks, which must still be usable.
  return ::fcntl(file.get(), F_OFD_SETLK, &range) == 0 || (errno != EAGAIN && errno != EACCES);
}

// A process that has just been killed takes a moment to let go.
void lock(const Descriptor& file, Lock which, std::chrono::milliseconds patience, const std::filesystem::path& path) {
  const auto deadline = std::chrono::steady_clock::now() + patience;
  while (!try_lock(file, which, F_WRLCK)) {
    if (std::chrono::steady_clock::now() > deadline) {
      throw InputError(fmt::format("another teamtune is writing to {}; wait for it or choose another --out",
                                   path.parent_path().string()));
    }
    std::this_thread::sleep_for(std::chrono::milliseconds(10));
  }
}

// As `update`, with no copies.
Json joined(Json line, Json more) {
  for (auto& [name, value] : more.get_ref<Json::object_t&>()) line[name] = std::move(value);
  return line;
}

Json line_about(const char* kind, const ProblemId& id, Json more = Json::object()) {
  // An object that outgrows its room copies every member.
  constexpr std::size_t most_members = 10;
  Json line = Json::object();
  line.get_ref<Json::object_t&>().reserve(most_members);
  line["kind"] = kind;
  return joined(joined(std::move(line), encode(id)), std::move(more));
}

Json with_samples(Json json, const Measurement& measurement) {
  json["seconds"] = measurement.seconds;
  json["batch"] = measurement.batch;
  json["facts"] = encode(measurement.facts);
  return json;
}

Json config_with_samples(const Measurement& measurement) {
  return with_samples({{"config", encode(measurement.config)}}, measurement);
}

}  // namespace

JournalWriter::JournalWriter(const std::filesystem::path& path)
    : file_(::open(path.c_str(), O_RDWR | O_CREAT | O_APPEND | O_CLOEXEC, 0666)), reader_(path) {
  if (file_.get() < 0) throw InputError(fmt::format("cannot write {}: {}", path.string(), system_error_text()));
}

void JournalWriter::claim() { lock(file_, Lock::command, std::chrono::milliseconds(200), reader_.path()); }

void JournalWriter::acquire() {
  lock(file_, Lock::append, std::chrono::seconds(10), reader_.path());
  reader_.read_into(journal_);
  const auto end = static_cast<off_t>(reader_.offset());
  char last = '\n';
  bool mended = ::ftruncate(file_.get(), end) == 0 && (end == 0 || ::pread(file_.get(), &last, 1, end - 1) == 1);
  if (mended && last != '\n') {
    mended = ::write(file_.get(), "\n", 1) == 1;
    reader_.read_into(journal_);
  }
  if (!mended) throw RunError(fmt::format("cannot write {}: {}", reader_.path().string(), system_error_text()));
}

void JournalWriter::release() { try_lock(file_, Lock::append, F_UNLCK); }

void JournalWriter::set_aside(const std::filesystem::path& path) {
  aside_ = Descriptor(::open(path.c_str(), O_WRONLY | O_CREAT | O_APPEND | O_CLOEXEC, 0666));
  if (aside_.get() < 0) throw RunError(fmt::format("cannot write {}: {}", path.string(), system_error_text()));
}

void JournalWriter::take_back() {
  const Descriptor aside = std::exchange(aside_, Descriptor());
  std::string text;
  for (const std::string& line : lines_aside_) text += line;
  write(file_, text);
  for (const std::string& line : std::exchange(lines_aside_, {})) reader_.pass(line.size());
  sync();
  if (::ftruncate(aside.get(), 0) != 0) throw RunError("cannot empty a part of the journal: " + system_error_text());
}

void JournalWriter::take_in(const std::filesystem::path& path) {
  std::ifstream lines(path, std::ios::binary);
  for (std::string text; std::getline(lines, text) && is_json(text);) append(parse_json(text));
  sync();
}

void JournalWriter::write(const Descriptor& file, std::string_view text) const {
  for (std::string_view rest = text; !rest.empty();) {
    const ssize_t written = ::write(file.get(), rest.data(), rest.size());
    if (written < 0 && errno == EINTR) continue;
    if (written < 0) {
      throw RunError(fmt::format("cannot write {}: {}; once that is mended, the same command resumes",
                                 reader_.path().string(), system_error_text()));
    }
    rest.remove_prefix(written);
  }
}

void JournalWriter::append(const Json& line) {
  std::string text = dump(line) + '\n';
  if (aside_.get() < 0) {
    write(file_, text);
    reader_.pass(text.size());
  } else {
    write(aside_, lines_aside_.emplace_back(std::move(text)));
  }
  journal_.apply(line);
}

void JournalWriter::start(const std::string& command) {
  append({{"kind", "start"},
          {"format", "teamtune-journal"},
          {"version", journal_version},
          {"time", utc_date(std::time(nullptr))},
          {"command", command}});
}

void JournalWriter::machine(const Machine& machine, const std::string& time) {
  append(
      {{"kind", "machine"}, {"machine", encode(machine)}, {"time", time.empty() ? time_to_the_millisecond() : time}});
}

void JournalWriter::setup(const ProblemId& id) { append(line_about("setup", id)); }

void JournalWriter::found(const ProblemId& id, const Settings& planned, const std::vector<std::string>& files) {
  append(line_about("found", id, {{"planned", encode(planned)}, {"files", files}}));
}

void JournalWriter::problem(const ProblemId& id, const Settings& default_config, const Work& work,
                            const std::optional<Settings>& incumbent, const std::optional<Roles>& roles) {
  Json line =
      line_about("problem", id,
                 {{"default", encode(default_config)}, {"bytes", encode(work.bytes)}, {"flops", encode(work.flops)}});
  if (incumbent) line["incumbent"] = encode(*incumbent);
  if (roles) line["roles"] = encode(*roles);
  append(line);
}

void JournalWriter::begin(const Settings& config) { append({{"kind", "begin"}, {"config", encode(config)}}); }

void JournalWriter::measurement(const ProblemId& id, const Measurement& measurement) {
  Json line = line_about("measurement", id);
  line["config"] = encode(measurement.config);
  line["status"] = to_string(measurement.status);
  if (measurement.status != Status::ok) line["reason"] = measurement.reason;
  append(with_samples(std::move(line), measurement));
  // This sends it to an NFS server, where it outlives this node. It costs a local file system nothing.
  const Descriptor closed(::dup(current_file().get()));
}

void JournalWriter::second_look(const ProblemId& id, const Measurement& measurement) {
  append(line_about("second_look", id, config_with_samples(measurement)));
}

void JournalWriter::confirmation(const ProblemId& id, const Confirmation& confirmation, bool is_current) {
  Json line = line_about("confirmation", id, {{"current", is_current}});
  for (const Measurement& finalist : confirmation) line["finalists"].push_back(config_with_samples(finalist));
  append(line);
}

void JournalWriter::borrowed(const ProblemId& id, const Borrowed& borrowed) {
  append(line_about("borrowed", id, {{"from", encode(borrowed.from)}, {"slowdown", borrowed.slowdown}}));
}

void JournalWriter::program(const ProgramProof& proof) { append(joined({{"kind", "program"}}, encode(proof))); }

void JournalWriter::survey(const ProgramSurvey& survey) { append(joined({{"kind", "survey"}}, encode(survey))); }

void JournalWriter::left_out(const ProblemId& id, const LeftOut& winner) {
  Json line = line_about("left_out", id, {{"config", encode(winner.config)}, {"reason", winner.reason}});
  if (!winner.command.empty()) line.update({{"command", winner.command}, {"judged_by", winner.judged_by}});
  append(line);
}

void JournalWriter::finished(const ProblemId& id, const std::string& request) {
  append(line_about("finished", id, {{"request", request}}));
}

void JournalWriter::sync() { ::fdatasync(current_file().get()); }

void JournalWriter::abandoned(const ProblemId& id, const std::string& reason) {
  append(line_about("abandoned", id, {{"reason", reason}}));
}

void JournalWriter::interrupted() { append({{"kind", "interrupted"}}); }

void JournalWriter::vanished(Death death, const std::string& reason) {
  Json line{{"kind", "vanished"}, {"reason", reason}};
  if (death) line["cause"] = to_string(*death);
  append(line);
}

void JournalWriter::reopened(const ProblemId& id) { append(line_about("reopened", id)); }

void JournalWriter::retry(const ProblemId& id) { append(line_about("retry", id)); }

}  // namespace teamtune
