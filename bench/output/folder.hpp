#pragma once

#include <filesystem>
#include <teamtune/report.hpp>

#include "journal/journal.hpp"

namespace teamtune {

/// Throws InputError when it cannot.
void create_writable_folder(const std::filesystem::path& folder);

/// The same, and it also throws when it holds results that have no journal behind
/// them and so could not be written again.
void prepare_folder(const std::filesystem::path& folder);

/// Throws InputError when there is a `file` without the text `mark`, which every one that we write has.
void require_own_or_absent(const std::filesystem::path& file, std::string_view mark);

/// Throws InputError when `file` cannot be written, or when writing it would destroy a run's results.
void require_writable_output(const std::filesystem::path& file);

/// Whether two paths lead to one file or folder. False when either is not there.
bool is_same_file(const std::filesystem::path& a, const std::filesystem::path& b);

/// The last part of its path, however that is spelt.
std::string folder_name(const std::filesystem::path& folder);

/// The commands on its page spell the folder as it is given here.
ReportedRun reported_run(const std::filesystem::path& folder, const Journal& journal);

/// Replaces table.json, results.json and report.html with what the journal says.
void write_outputs(const std::filesystem::path& folder, const Journal& journal);

void warn_if_page_needs_network();

/// The closing line of a command that wrote them.
std::string where_results_are(const std::filesystem::path& folder);

}  // namespace teamtune
