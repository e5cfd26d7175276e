#pragma once

// The files of a results folder that a supervisor shares with the processes that it starts.

#include <filesystem>

namespace teamtune {

inline std::filesystem::path journal_file(const std::filesystem::path& folder) { return folder / "journal.jsonl"; }

/// What they are to do, which may be too long for a command line.
inline std::filesystem::path plan_file(const std::filesystem::path& folder) { return folder / ".teamtune-plan"; }

/// How far they have got.
inline std::filesystem::path marker_file(const std::filesystem::path& folder) { return folder / ".teamtune-done"; }

}  // namespace teamtune
