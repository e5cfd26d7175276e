#include "run/supervisor/open_run.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <unistd.h>

#include <algorithm>

#include "journal/merge.hpp"
#include "output/errors.hpp"
#include "output/folder.hpp"
#include "platform/build_facts.hpp"
#include "platform/clock.hpp"
#include "platform/host.hpp"
#include "run/supervisor/blame.hpp"
#include "runtime/measure/conditions.hpp"
#include "runtime/measure/folder_files.hpp"
#include "support/escape.hpp"
#include "support/text.hpp"

namespace teamtune {
namespace {

constexpr std::string_view share_prefix = ".rank-";

std::filesystem::path prepared_journal(const std::filesystem::path& folder) {
  prepare_folder(folder);
  return journal_file(folder);
}

}  // namespace

std::filesystem::path default_folder(const Request& request, const std::string& subject) {
  // A check is about now, and must not resume an earlier one.
  if (request.command == "check") return fmt::format("teamtune-results/check-{:.0f}", 1000 * seconds_now());
  const std::string threads = fmt::format(
      "{} {} {} {} {} {}", request.shard.index, request.shard.count, request.ranks, usable_cpus().size(),
      environment("OMP_NUM_THREADS") + environment("KOKKOS_NUM_THREADS"), fmt::join(request.kokkos_flags, " "));
  return std::filesystem::path("teamtune-results") /
         digest(build_facts().key() + method_facts(request, true).key() + threads + subject);
}

std::filesystem::path share_folder(const std::filesystem::path& out, int rank) {
  return out / fmt::format("{}{}", share_prefix, rank);
}

OpenRun::OpenRun(const Request& request, std::filesystem::path folder, bool unsupervised)
    : request_(request),
      folder_(std::move(folder)),
      is_new_folder_(!std::filesystem::exists(folder_)),
      journal_(std::in_place, prepared_journal(folder_)) {
  journal().claim();
  journal().acquire();
  settle_earlier_run(request, folder_, journal(), unsupervised);
  if (!journal().state().started().empty()) gather_shares();
  journal().start(command_line(request));
}

// NFS keeps a file that is removed while it is open, under another name, and so its folder too. Hence each journal is
// closed first, here and below.
OpenRun::~OpenRun() {
  std::error_code ignored;
  for (const auto& file : {plan_file(folder_), marker_file(folder_), lock_file(folder_)})
    std::filesystem::remove(file, ignored);
  journal_.reset();
  if (!is_unwanted_) return;
  std::filesystem::remove(journal_file(folder_), ignored);
  if (is_new_folder_) std::filesystem::remove(folder_, ignored);
}

void OpenRun::gather_shares() {
  std::vector<std::filesystem::path> shares;
  for (const auto& entry : std::filesystem::directory_iterator(folder_)) {
    if (entry.path().filename().string().starts_with(share_prefix)) shares.push_back(entry.path());
  }
  std::ranges::sort(shares);
  for (const auto& folder : shares) {
    {
      JournalWriter source(journal_file(folder));
      source.acquire();
      settle_earlier_run(request_, folder, source, false);
      update_from(journal(), source.state());
    }
    journal().sync();
    std::filesystem::remove(journal_file(folder));
    // The rest holds no results, and another node may not have let go of it yet.
    std::error_code ignored;
    std::filesystem::remove_all(folder, ignored);
  }
}

bool OpenRun::write_results(int status) {
  const Journal& state = journal().state();
  const bool never_began = status != 0 && state.machines_of_last_command().empty();
  if ((status == 2 || never_began) && std::ranges::all_of(state.problems(), [](const ProblemRecord& record) {
        return record.measurements().empty();
      })) {
    // Refused input leaves nothing behind, nor does a launcher that runs nothing.
    is_unwanted_ = !std::filesystem::exists(folder_ / "table.json");
    return false;
  }
  if (!never_began) write_outputs(folder_, state);
  return !never_began;
}

int OpenRun::attempt(const std::function<void()>& measure, bool reports_stop) {
  int status = 0;
  try {
    measure();
  } catch (const AlreadyReported& failure) {
    return failure.status;
  } catch (const Stopped& stop) {
    status = exit_status_of(stop);
    if (reports_stop) {
      fmt::print(stderr, "{}stopped{}\n", ::isatty(STDERR_FILENO) != 0 ? "\n" : "",
                 request_.command == "check" ? "" : "; the same command resumes");
    }
  } catch (const std::runtime_error& error) {
    status = exit_status_of(error);
    fmt::print(stderr, "error: {}\n", printable(message_of(error)));
  }
  if (journal().state().in_flight()) journal().interrupted();
  return status;
}

int OpenRun::conclude(int status, const std::function<Conclusion(const Journal&)>& print_summary) {
  if (!write_results(status)) return status;
  const Conclusion conclusion = print_summary(journal().state());
  fmt::print("{}", where_results_are(folder_));
  if (status != 0) return status;
  fmt::print("{}", conclusion.next_command);
  std::fflush(stdout);
  if (!conclusion.error.empty()) fmt::print(stderr, "error: {}\n", conclusion.error);
  return conclusion.status;
}

}  // namespace teamtune
