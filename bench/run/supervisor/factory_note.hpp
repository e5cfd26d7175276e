#pragma once

// A space is built by calling the workload's factory for every config: too many for a line in the journal each.
// So one note, written over and over, names the config to blame if the worker dies meanwhile.

#include <filesystem>

#include "journal/journal_writer.hpp"
#include "support/files.hpp"

namespace teamtune {

class FactoryNote {
 public:
  explicit FactoryNote(const std::filesystem::path& folder);
  FactoryNote(const FactoryNote&) = delete;
  FactoryNote& operator=(const FactoryNote&) = delete;
  ~FactoryNote();

  void write(const Settings& config);

 private:
  std::filesystem::path path_;
  Descriptor file_;
};

/// Removes a dead worker's note, and puts its config in flight.
void take_factory_note(const std::filesystem::path& folder, JournalWriter& journal);

}  // namespace teamtune
