#include "run/supervisor/factory_note.hpp"

#include <fcntl.h>
#include <unistd.h>

#include "support/json.hpp"

namespace teamtune {
namespace {

std::filesystem::path factory_note(const std::filesystem::path& folder) { return folder / ".teamtune-factory"; }

}  // namespace

// The workload may change directory.
FactoryNote::FactoryNote(const std::filesystem::path& folder)
    : path_(std::filesystem::absolute(factory_note(folder))) {}

void FactoryNote::write(const Settings& config) {
  if (file_.get() < 0) file_ = Descriptor(::open(path_.c_str(), O_WRONLY | O_CREAT | O_CLOEXEC, 0666));
  const std::string line = dump(encode(config)) + '\n';
  if (::pwrite(file_.get(), line.data(), line.size(), 0) != std::ssize(line))
    throw RunError("cannot write " + path_.string() + ": " + system_error_text());
}

FactoryNote::~FactoryNote() {
  file_ = Descriptor();
  ::unlink(path_.c_str());
}

void take_factory_note(const std::filesystem::path& folder, JournalWriter& journal) {
  std::string line;
  std::getline(std::ifstream(factory_note(folder)), line);
  std::filesystem::remove(factory_note(folder));
  const auto culprit = journal.state().in_flight();
  if (culprit && !culprit->config && is_json(line)) journal.begin(decode_settings(parse_json(line)));
}

}  // namespace teamtune
