#pragma once

// The files of a results folder that a supervisor shares with the processes that it starts.

#include <filesystem>
#include <fstream>
#include <string>
#include <teamtune/errors.hpp>

#include "support/files.hpp"

namespace teamtune {

inline std::filesystem::path journal_file(const std::filesystem::path& folder) { return folder / "journal.jsonl"; }

/// What they are to do, which may be too long for a command line.
inline std::filesystem::path plan_file(const std::filesystem::path& folder) { return folder / ".teamtune-plan"; }

/// How far they have got.
inline std::filesystem::path marker_file(const std::filesystem::path& folder) { return folder / ".teamtune-done"; }

/// Which process of an application may append to the journal.
inline std::filesystem::path lock_file(const std::filesystem::path& folder) { return folder / ".teamtune-lock"; }

/// How the folders start in which ranks that tune side by side have their journal's lines, and any note of a fault.
inline constexpr const char* side_prefix = ".teamtune-side-";

inline void append_to_marker(const std::filesystem::path& folder, const std::string& text) {
  if (!(std::ofstream(marker_file(folder), std::ios::app) << text << std::flush))
    throw RunError("cannot write " + marker_file(folder).string() + ": " + system_error_text());
}

}  // namespace teamtune
