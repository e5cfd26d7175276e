// What a profile says, for the terminal and the report alike.

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <teamtune/lookup.hpp>

#include "output/profile/copy_ends.hpp"
#include "output/profile/listings.hpp"
#include "output/profile/memory_peaks.hpp"
#include "output/profile/profile.hpp"
#include "support/escape.hpp"
#include "support/text.hpp"
#include "support/wording.hpp"

namespace teamtune {
namespace {

std::string share_of_run(double seconds, const Profile& profile) {
  return fmt::format("{:.1f}%", 100 * seconds / profile.exit.seconds);
}

std::string call_name(const Spent& call) {
  std::string name = call.name;
  if (call.largest_bytes > 0) {
    const std::string least = format_bytes(static_cast<double>(call.first));
    const std::string most = format_bytes(static_cast<double>(call.largest_bytes));
    name += " of " + (call.kind == counters::Kind::rounded_call ? "up to " + most
                                                                : (least == most ? most : least + " to " + most));
  }
  if (call.second > 0) name += " on " + counted(call.second, "rank");
  if (!call.later_calls.empty()) name += ", with " + in_a_list({call.later_calls.begin(), call.later_calls.end()});
  return name;
}

ProfileRow row_of(const Spent& spent, double cumulative_seconds, const Profile& profile) {
  using enum counters::Kind;
  const bool has_ranks = profile.gathered.ranks() > 1;
  const bool is_region = spent.kind == region || spent.kind == section;
  ProfileRow row{.name = spent.name, .seconds = spent.seconds, .mean_rank_seconds = spent.mean_rank_seconds};
  const auto add = [&](const char* column, const std::string& text) { row.cells.emplace_back(column, text); };
  add("Time", (spent.is_sampled ? "~" : "") + format_seconds(spent.seconds));
  add("Of run", share_of_run(spent.seconds, profile));
  // Regions and sections overlap, and so have no cumulative share.
  if (!is_region) add("Cumulative", share_of_run(cumulative_seconds, profile));
  if (spent.kind == copy) {
    row.name = CopyEnds(spent.name).text();
    add("Copies", std::to_string(spent.count));
    add("Bytes", format_bytes(spent.bytes));
    add("GB/s", spent.seconds > 0 ? format_giga(spent.bytes / spent.seconds) : "-");
  } else if (spent.kind == call || spent.kind == rounded_call) {
    row.name = call_name(spent);
    add("Calls", std::to_string(spent.count));
    add("Mean", format_seconds(spent.mean_seconds()));
    if (has_ranks)
      add("Waiting", spent.late_seconds >= 0.005 * spent.seconds ? format_seconds(spent.late_seconds) : "-");
    if (has_ranks) add("Cost", format_seconds(spent.cost_seconds));
  } else {
    if (spent.was_left_open) row.name += "  (still open at the end)";
    const char* const launches = spent.kind == fence ? "Fences" : "Launches";
    add(is_region ? "Entries" : launches, std::to_string(spent.count));
    add("Mean", format_seconds(spent.mean_seconds()));
    add("Longest", format_seconds(spent.most));
    if (spent.kind != fence) add("Spread", fmt::format("{:.0f}%", 100 * spent.spread));
  }
  if (has_ranks) add("Imbalance", fmt::format("{:.2f}x", spent.imbalance()));
  return row;
}

std::vector<std::string> summary_of(const Profile& profile) {
  const Gathered& gathered = profile.gathered;
  std::string whole = format_seconds(profile.exit.seconds) + " on " + counted(gathered.ranks(), "rank");
  if (const std::string back_end = gathered.fact(counters::backend_fact); !back_end.empty()) {
    const std::string gpu = gathered.fact(counters::gpu_fact);
    whole += fmt::format("; Kokkos {} with {}, {}", gathered.fact(counters::kokkos_fact), back_end,
                         gpu.empty() ? "threads: " + gathered.fact(counters::threads_fact) : gpu);
  }
  if (!profile.its_mpi().empty()) whole += "; " + profile.its_mpi();
  std::vector<std::string> lines{printable(whole)};
  const auto part = [&](double seconds) {
    return fmt::format("{} ({})", format_seconds(seconds), share_of_run(seconds, profile));
  };
  if (const double seconds = gathered.kernel_seconds(); seconds > 0)
    lines.push_back((gathered.unseen().has_kernels() ? "In the kernels that were seen: " : "In kernels: ") +
                    part(seconds));
  if (const double seconds = gathered.call_seconds(); seconds > 0) {
    lines.push_back(fmt::format("In MPI: {}, and {} more to start and end it", part(seconds),
                                format_seconds(gathered.mpi_start_seconds())));
  }
  const Lateness lateness(profile);
  if (lateness.matters)
    lines.push_back(
        fmt::format("Waiting for late ranks: about {} of that; {}. Balance their work, as tuning MPI cannot gain this",
                    part(lateness.seconds), lateness.text()));
  if (lateness.matters_at_end)
    lines.push_back(fmt::format("Rank {} is done {} before the last rank, and waits in MPI_Finalize",
                                lateness.first_done_rank, format_seconds(lateness.seconds_at_end)));
  std::vector<std::string> peaks;
  for (const MemoryPeak& peak : memory_peaks(gathered)) {
    peaks.push_back(fmt::format("{} in {}{}", format_bytes(static_cast<double>(peak.bytes)), peak.space,
                                gathered.ranks() > 1 ? fmt::format(" on rank {}", peak.rank) : ""));
  }
  if (!peaks.empty()) lines.push_back(fmt::format("Peak memory: {}", fmt::join(peaks, ", ")));
  return lines;
}

std::vector<std::string> notes_on(const Profile& profile) {
  const Gathered& gathered = profile.gathered;
  const std::vector<Spent> kernels = gathered.kernels();
  std::vector<std::string> notes;
  if (profile.exit.status != 0)
    notes.push_back(fmt::format("the command failed ({}), so this covers only what it did until then{}",
                                profile.exit.cause(),
                                profile.its_mpi().empty() ? "" : ", and no MPI call that had not returned"));
  if (const Unseen unseen = gathered.unseen(); !unseen.events.empty()) {
    notes.push_back(fmt::format(
        "the program replaced or paused Kokkos's tool callbacks about {} into the run, so for {} from then on "
        "teamtune saw no {}",
        format_seconds(std::max(0.0, profile.exit.seconds - unseen.seconds_before_end)), format_seconds(unseen.seconds),
        in_a_list({unseen.events.begin(), unseen.events.end()}, "or")));
  }
  if (!gathered.fact(counters::forwarded_fact).empty())
    notes.emplace_back(
        "the program set Kokkos's tool callbacks itself, so this has only the events that those passed on");
  if (kernels.empty()) notes.push_back(why_no_kernels(gathered, profile.command));
  if (gathered.ranks() < gathered.launched_ranks) {
    notes.push_back(fmt::format("only {} of {} ranks used Kokkos or MPI", gathered.ranks(), gathered.launched_ranks));
  }
  if (profile.its_mpi().empty() && gathered.launched_ranks > 1)
    notes.emplace_back("no MPI call was seen: the program makes none, or links MPI statically");
  if (!profile.its_mpi().empty() && !profile.our_mpi.empty() && profile.its_mpi() != profile.our_mpi) {
    notes.push_back(
        fmt::format("the program uses {}, and this teamtune was built with {}; the calls are counted all the "
                    "same, but tune collectives with a teamtune that is built with the program's MPI",
                    profile.its_mpi(), profile.our_mpi));
  }
  if (profile.has_overlap())
    notes.emplace_back("the times of a rank's threads or processes are added up, and so come to more than the run");
  if (std::ranges::any_of(kernels, &Spent::is_sampled) || std::ranges::any_of(gathered.copies(), &Spent::is_sampled))
    notes.emplace_back(
        "a time with ~ is estimated from some of the launches, since timing one on a GPU takes two fences");
  if (!gathered.fact(counters::gpu_fact).empty() && !gathered.fences().empty())
    notes.emplace_back(
        "a fence's time is a wait for kernels, and is short where teamtune has already waited to time them");
  return notes;
}

}  // namespace

std::string Profile::its_mpi() const { return printable(mpi_library_name(gathered.fact(counters::mpi_fact))); }

ProfilePage page_of(const Profile& profile) {
  const Gathered& gathered = profile.gathered;
  ProfilePage page{.program = program_name(profile.command),
                   .command = printable(shell_text(profile.command)),
                   .summary = summary_of(profile),
                   .notes = notes_on(profile),
                   .listings = {},
                   .steps = next_steps(profile)};
  const auto list = [&](const char* subject, const char* title, const std::vector<Spent>& all) {
    if (!all.empty()) page.listings.push_back({.subject = subject, .title = title});
    std::map<int, double> so_far;
    double most_so_far = 0;
    for (const Spent& spent : all) {
      for (const auto& [rank, seconds] : spent.rank_seconds)
        most_so_far = std::max(most_so_far, so_far[rank] += seconds);
      page.listings.back().rows.push_back(row_of(spent, most_so_far, profile));
    }
  };
  list("Kernel", "Kernels", gathered.kernels());
  if (ProfileListing launches = launches_listing(profile); !launches.rows.empty())
    page.listings.push_back(std::move(launches));
  list("Region", "Regions", gathered.spans(counters::Kind::region));
  list("Section", "Sections", gathered.spans(counters::Kind::section));
  list("deep_copy", "Copies", gathered.copies());
  list("MPI call", "MPI calls", gathered.exchanges(true));
  // Kokkos fences and allocates for itself, even in a program that does nothing.
  if (page.listings.empty()) return page;
  list("Fence", "Fences", gathered.fences());
  for (ProfileListing& views : memory_listings(profile)) page.listings.push_back(std::move(views));
  return page;
}

}  // namespace teamtune
