#pragma once

#include <string>
#include <teamtune/errors.hpp>
#include <teamtune/records.hpp>

namespace teamtune {

/// Thrown by a trial that outlives its config's failure, as one does whose runs are processes.
class RunFailed : public Skip {
 public:
  RunFailed(Status how, const std::string& reason) : Skip(reason), status(how) {}

  Status status;
};

inline Status status_of(const Skip& skip) {
  const auto* failed = dynamic_cast<const RunFailed*>(&skip);
  return failed != nullptr ? failed->status : Status::skipped;
}

}  // namespace teamtune
