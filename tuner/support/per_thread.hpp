#pragma once

#include <utility>

namespace teamtune {

/// This thread's own object of the type. A static destructor, which runs after the main thread's own have, gets a new
/// one.
template <class Kept>
Kept& of_this_thread() {
  thread_local Kept* kept = nullptr;
  struct Owner {
    ~Owner() { delete std::exchange(kept, nullptr); }
  };
  if (kept == nullptr) {
    kept = new Kept;
    thread_local const Owner owner;
  }
  return *kept;
}

}  // namespace teamtune
