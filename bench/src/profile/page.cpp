// What a profile says, for the terminal and the report alike.

#include <fmt/format.h>

#include <algorithm>
#include <teamtune/escape.hpp>
#include <teamtune/lookup.hpp>
#include <teamtune/text.hpp>

#include "profile/profile.hpp"

namespace teamtune {
namespace {

std::string share_of_run(double seconds, const Profile& profile) {
  return fmt::format("{:.1f}%", 100 * seconds / profile.exit.seconds);
}

ProfileListing listing_of(const Profile& profile, ProfileListing listing, const std::vector<Spent>& all,
                          const std::function<ProfileRow(const Spent&)>& own_cells) {
  const bool has_ranks = profile.gathered.ranks() > 1;
  listing.columns.insert(listing.columns.begin(), {"Time", "Of run"});
  if (has_ranks) listing.columns.emplace_back("Imbalance");
  for (const Spent& spent : all) {
    ProfileRow& row = listing.rows.emplace_back(own_cells(spent));
    row.seconds = spent.seconds;
    row.mean_rank_seconds = spent.mean_rank_seconds;
    row.cells.insert(row.cells.begin(), {(spent.is_sampled ? "~" : "") + format_seconds(spent.seconds),
                                         share_of_run(spent.seconds, profile)});
    if (has_ranks) row.cells.push_back(fmt::format("{:.2f}x", spent.imbalance()));
  }
  return listing;
}

ProfileListing span_listing(const Profile& profile, const char* subject, const char* count,
                            const std::vector<Spent>& all) {
  return listing_of(
      profile, {.subject = subject, .columns = {count, "Mean", "Longest", "Spread"}}, all, [](const Spent& spent) {
        return ProfileRow{
            .name = spent.name,
            .cells = {std::to_string(spent.count),
                      format_seconds(spent.seconds / static_cast<double>(std::max<std::int64_t>(1, spent.count))),
                      format_seconds(spent.most), fmt::format("{:.0f}%", 100 * spent.spread)}};
      });
}

ProfileRow call_row(const Spent& call) {
  std::string name = call.name;
  if (call.largest_bytes > 0) {
    const std::string least = format_bytes(static_cast<double>(call.first));
    const std::string most = format_bytes(static_cast<double>(call.largest_bytes));
    name += " of " + (least == most ? most : least + " to " + most);
  }
  if (call.second > 0) name += fmt::format(" on {} rank{}", call.second, call.second == 1 ? "" : "s");
  return {.name = name,
          .cells = {std::to_string(call.count),
                    format_seconds(call.seconds / static_cast<double>(std::max<std::int64_t>(1, call.count)))}};
}

std::vector<std::string> summary_of(const Profile& profile) {
  const Gathered& gathered = profile.gathered;
  std::string whole = fmt::format("{} on {} rank{}", format_seconds(profile.exit.seconds), gathered.ranks(),
                                  gathered.ranks() == 1 ? "" : "s");
  if (const std::string back_end = gathered.fact(tally::backend_fact); !back_end.empty()) {
    const std::string gpu = gathered.fact(tally::gpu_fact);
    whole += fmt::format("; Kokkos {} with {}, {}", gathered.fact(tally::kokkos_fact), back_end,
                         gpu.empty() ? "threads: " + gathered.fact(tally::threads_fact) : gpu);
  }
  if (!profile.its_mpi().empty()) whole += "; " + profile.its_mpi();
  std::vector<std::string> lines{printable(whole)};
  const auto part = [&](double seconds) {
    return fmt::format("{} ({})", format_seconds(seconds), share_of_run(seconds, profile));
  };
  if (const double seconds = gathered.kernel_seconds(); seconds > 0) lines.push_back("In kernels: " + part(seconds));
  if (const double seconds = gathered.call_seconds("MPI_"); seconds > 0) {
    const double waits = gathered.call_seconds("MPI_Wait");
    lines.push_back("In MPI: " + part(seconds) + (waits > 0 ? ", of which in waits " + part(waits) : ""));
  }
  return lines;
}

std::vector<std::string> notes_on(const Profile& profile) {
  const Gathered& gathered = profile.gathered;
  const std::vector<Spent> kernels = gathered.kernels();
  std::vector<std::string> notes;
  if (profile.exit.status != 0)
    notes.push_back(
        fmt::format("the command failed ({}), so this covers only what it did until then", profile.exit.cause()));
  if (kernels.empty()) notes.push_back(why_no_kernels(gathered));
  if (gathered.ranks() < gathered.launched_ranks()) {
    notes.push_back(
        fmt::format("only {} of {} ranks were seen; each must get teamtune's variables and see the --out folder",
                    gathered.ranks(), gathered.launched_ranks()));
  }
  if (profile.its_mpi().empty() && gathered.launched_ranks() > 1)
    notes.emplace_back("no MPI call was seen: the program makes none, links MPI statically, or wraps MPI itself");
  if (!profile.its_mpi().empty() && profile.its_mpi() != profile.our_mpi) {
    notes.push_back(
        fmt::format("the program uses {}, and this teamtune was built with {}; the calls are counted all the "
                    "same, but tune collectives with a teamtune that is built with the program's MPI",
                    profile.its_mpi(), profile.our_mpi));
  }
  if (profile.has_overlap())
    notes.emplace_back("the times of a rank's threads or processes are added up, and so come to more than the run");
  if (std::ranges::any_of(kernels, &Spent::is_sampled))
    notes.emplace_back(
        "a time with ~ is estimated from some of the launches, since timing one on a GPU takes two fences");
  return notes;
}

}  // namespace

std::string Profile::its_mpi() const { return printable(mpi_library_name(gathered.fact(tally::mpi_fact))); }

ProfilePage page_of(const Profile& profile) {
  const Gathered& gathered = profile.gathered;
  ProfilePage page{.command = printable(shell_text(profile.command)),
                   .summary = summary_of(profile),
                   .notes = notes_on(profile),
                   .listings = {span_listing(profile, "Kernel", "Launches", gathered.kernels()),
                                span_listing(profile, "Region", "Entries", gathered.regions()),
                                listing_of(profile, {.subject = "MPI call", .columns = {"Calls", "Mean"}},
                                           gathered.calls_by_power_of_two(), call_row)},
                   .steps = next_steps(profile)};
  std::erase_if(page.listings, [](const ProfileListing& listing) { return listing.rows.empty(); });
  return page;
}

}  // namespace teamtune
