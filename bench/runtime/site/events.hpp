#pragma once

// What the processes of one run of an application tell one another, and the supervisor, besides the journal.

#include <cstdint>
#include <filesystem>
#include <functional>
#include <string>
#include <teamtune/records.hpp>
#include <vector>

#include "platform/call_stack.hpp"

namespace teamtune {

struct SiteEvent {
  enum class Kind : std::uint8_t {
    /// The first launch of a site in some process. The id has no sizes, here and in the next four.
    reached,
    /// The site has the config axis that `text` names.
    has_axis,
    /// `text` says why some launches are not tuned.
    passed_over,
    /// `text` says why a launch could not be tuned, where another may do.
    waits,
    /// It changes the View that `text` names, though its functor does not hold that.
    far_view,
    /// So many more launches of about this size have taken `seconds`. `text` is the name of the kernel's identity.
    timed,
    /// A launch belongs to this problem, of which `text` is the request's digest.
    met,
    /// A rank has begun on the problem beside others; has given it back, to wait for another launch; or has left it to
    /// one that had begun.
    claimed,
    released,
    deferred,
    /// Some process has spent `seconds` on the problem, which is all that this run does for it.
    worked,
    /// `check` judges this problem by the table's entry whose index is in `launch`. `text` says why that does not
    /// apply.
    judged,
    /// The winner for this problem is being checked, which shows that the run goes on.
    checked,
    /// There was time to check only its first launches in a row, of which `text` has the number.
    thinned,
    /// The winner for this problem gave a wrong output, of which `text` says more.
    wrong,
    /// Its output has gone, in one process, from known to be right to in doubt, or back.
    doubted,
    cleared,
    /// Its output differs from that of the caller's launch by rounding; `text` is "single" or "double".
    rounds,
    /// The site cannot be checked, for the reason in `text`.
    unfit,
    /// In a survey: the id has the machine under which a process would journal its kernels.
    described,
    /// The application has ended itself, for the reason in `text`.
    input_error,
    run_error,
  };

  Kind kind;
  ProblemId id{};
  std::string text{};
  double seconds = 0;
  /// The number of the launch, where one is meant.
  std::int64_t launch = 0;
  bool is_instrumented = false;
  /// With the first `timed` of a problem.
  CallStack stack{};
};

/// The caller must hold the folder's lock, or a line may be torn.
void add_event(const std::filesystem::path& folder, const SiteEvent& event);
std::vector<SiteEvent> read_events(const std::filesystem::path& folder);

/// Goes on from where it stopped.
class EventReader {
 public:
  explicit EventReader(std::filesystem::path folder) : folder_(std::move(folder)) {}
  std::vector<SiteEvent> read_new();

 private:
  std::filesystem::path folder_;
  std::streamoff offset_ = 0;
};

using ReportEvent = std::function<void(const SiteEvent&)>;

}  // namespace teamtune
