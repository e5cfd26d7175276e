#pragma once

#include <filesystem>
#include <iosfwd>
#include <string>
#include <teamtune/journal.hpp>
#include <teamtune/records.hpp>
#include <vector>

namespace teamtune {

/// The measured configs of one problem, for a search to run on again.
struct Recording {
  /// Empty when the file names none.
  Settings default_config;
  std::vector<Measurement> measurements;
  std::optional<detail::Roles> roles{};
};

/// The one problem whose description, such as "gemv rows=64 cols=8", has every word of `wanted`.
/// Throws InputError when none or several have.
const ProblemRecord& select_problem(const Journal& journal, const std::string& wanted);

/// Reads a results folder, a journal or a T4 file; either file may be gzipped. Throws InputError.
Recording read_recording(const std::filesystem::path& path, const std::string& wanted_problem);

/// Reads the autotuning community's T4 results format, as its published files have it.
Recording decode_t4(const Json& document);
void write_t4(std::ostream& out, const Machine& machine, const ProblemRecord& record);

}  // namespace teamtune
