#pragma once

#include <stdexcept>

namespace teamtune {

/// Bad usage or input; exit status 2. The message names the thing at fault.
class InputError : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

/// The run could not go on; exit status 3.
class RunError : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

/// Thrown while building or running a config that cannot work here. The message is the recorded reason.
class Skip : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

}  // namespace teamtune
