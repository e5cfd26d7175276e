// What a profile says, for the terminal and the report alike.

#include <fmt/format.h>

#include <algorithm>
#include <teamtune/escape.hpp>
#include <teamtune/lookup.hpp>

#include "output/profile/names.hpp"
#include "output/profile/profile.hpp"
#include "support/text.hpp"
#include "support/wording.hpp"

namespace teamtune {
namespace {

std::string share_of_run(double seconds, const Profile& profile) {
  return fmt::format("{:.1f}%", 100 * seconds / profile.exit.seconds);
}

// Regions and sections overlap, and so have no cumulative share.
ProfileListing listing_of(const Profile& profile, ProfileListing listing, const std::vector<Spent>& all,
                          const std::function<ProfileRow(const Spent&)>& own_cells, bool adds_up = true) {
  const bool has_ranks = profile.gathered.ranks() > 1;
  if (adds_up) listing.columns.insert(listing.columns.begin(), "Cumulative");
  listing.columns.insert(listing.columns.begin(), {"Time", "Of run"});
  if (has_ranks) listing.columns.emplace_back("Imbalance");
  std::map<int, double> so_far;
  double most_so_far = 0;
  for (const Spent& spent : all) {
    ProfileRow& row = listing.rows.emplace_back(own_cells(spent));
    row.seconds = spent.seconds;
    row.mean_rank_seconds = spent.mean_rank_seconds;
    for (const auto& [rank, seconds] : spent.rank_seconds) most_so_far = std::max(most_so_far, so_far[rank] += seconds);
    if (adds_up) row.cells.insert(row.cells.begin(), share_of_run(most_so_far, profile));
    row.cells.insert(row.cells.begin(), {(spent.is_sampled ? "~" : "") + format_seconds(spent.seconds),
                                         share_of_run(spent.seconds, profile)});
    if (has_ranks) row.cells.push_back(fmt::format("{:.2f}x", spent.imbalance()));
  }
  return listing;
}

ProfileRow span_row(const Spent& spent) {
  return {.name = spent.name + (spent.was_left_open ? "  (still open at the end)" : ""),
          .cells = {std::to_string(spent.count), format_seconds(spent.mean_seconds()), format_seconds(spent.most),
                    fmt::format("{:.0f}%", 100 * spent.spread)}};
}

ProfileRow copy_row(const Spent& copy) {
  return {.name = CopyEnds(copy.name).text(),
          .cells = {std::to_string(copy.count), format_bytes(copy.bytes),
                    copy.seconds > 0 ? format_giga(copy.bytes / copy.seconds) : "-"}};
}

ProfileRow call_row(const Spent& call) {
  std::string name = call.name;
  if (call.largest_bytes > 0) {
    const std::string least = format_bytes(static_cast<double>(call.first));
    const std::string most = format_bytes(static_cast<double>(call.largest_bytes));
    name += " of " + (call.kind == counters::Kind::rounded_call ? "up to " + most
                                                                : (least == most ? most : least + " to " + most));
  }
  if (call.second > 0) name += " on " + counted(call.second, "rank");
  if (!call.later_calls.empty()) name += ", with " + in_a_list({call.later_calls.begin(), call.later_calls.end()});
  return {.name = name, .cells = {std::to_string(call.count), format_seconds(call.mean_seconds())}};
}

ProfileListing call_listing(const Profile& profile) {
  const bool has_ranks = profile.gathered.ranks() > 1;
  ProfileListing listing{.subject = "MPI call", .title = "MPI calls", .columns = {"Calls", "Mean"}};
  if (has_ranks) listing.columns.insert(listing.columns.end(), {"Waiting", "Cost"});
  return listing_of(profile, listing, profile.gathered.exchanges(true), [&](const Spent& call) {
    ProfileRow row = call_row(call);
    if (!has_ranks) return row;
    row.cells.push_back(call.late_seconds >= 0.005 * call.seconds ? format_seconds(call.late_seconds) : "-");
    row.cells.push_back(format_seconds(call.cost_seconds));
    return row;
  });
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
  if (gathered.ranks() < gathered.launched_ranks()) {
    notes.push_back(
        fmt::format("only {} of {} ranks were seen; each must get teamtune's variables and see the --out folder",
                    gathered.ranks(), gathered.launched_ranks()));
  }
  const std::string preload_fault = why_not_preloaded(profile.command);
  if (profile.its_mpi().empty() && gathered.launched_ranks() > 1)
    notes.push_back("no MPI call was seen: " +
                    (preload_fault.empty() ? "the program makes none, or links MPI statically" : preload_fault));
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
  return notes;
}

}  // namespace

std::string Profile::its_mpi() const { return printable(mpi_library_name(gathered.fact(counters::mpi_fact))); }

ProfilePage page_of(const Profile& profile) {
  const Gathered& gathered = profile.gathered;
  const auto spans = [&](const std::string& subject, const char* count, const std::vector<Spent>& all, bool adds_up) {
    return listing_of(profile,
                      {.subject = subject, .title = subject + 's', .columns = {count, "Mean", "Longest", "Spread"}},
                      all, span_row, adds_up);
  };
  ProfilePage page{
      .command = printable(shell_text(profile.command)),
      .summary = summary_of(profile),
      .notes = notes_on(profile),
      .listings = {spans("Kernel", "Launches", gathered.kernels(), true),
                   spans("Region", "Entries", gathered.spans(counters::Kind::region), false),
                   spans("Section", "Entries", gathered.spans(counters::Kind::section), false),
                   listing_of(profile,
                              {.subject = "deep_copy", .title = "Copies", .columns = {"Copies", "Bytes", "GB/s"}},
                              gathered.copies(), copy_row),
                   call_listing(profile)},
      .steps = next_steps(profile)};
  std::erase_if(page.listings, [](const ProfileListing& listing) { return listing.rows.empty(); });
  return page;
}

}  // namespace teamtune
