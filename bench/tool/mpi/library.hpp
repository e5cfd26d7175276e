#pragma once

// The program's own MPI library.
//
// Handles are integers in MPICH and pointers in Open MPI. So that this works with either, it includes no mpi.h: every
// argument is a machine word, as the calling conventions of 64-bit Linux pass it, and handles are only handed back.

#include <algorithm>
#include <bit>
#include <cstddef>
#include <cstdint>

namespace teamtune::tool {

using Word = std::intptr_t;

/// The function of this name that the program would call without us. Null when there is none.
void* next_definition(const char* name);

/// A program may ask whether its MPI has a function, or whether it has an MPI at all, by a weak reference or with
/// dlsym. This makes it get the answer that it would get without our wrappers. It does so for the libraries loaded so
/// far.
void hide_absent_functions();

class Library {
 public:
  /// Asks MPI about itself, so it must be made after the first call that succeeded.
  Library();

  std::int64_t type_size(Word type) const;
  /// Zero for an intercommunicator, whose two groups have sizes of their own.
  std::int64_t size(Word communicator) const {
    return ask(is_inter_, communicator) != 0 ? 0 : ask(size_, communicator);
  }
  /// MPI_PROC_NULL is -1 in MPICH. Elsewhere that is any source, and it is less.
  bool is_no_rank(Word rank) const {
    return has_wide_handles_ ? static_cast<int>(rank) < -1 : static_cast<int>(rank) == -1;
  }

  /// One of an array of handles.
  Word handle_at(Word array, std::size_t index) const {
    return has_wide_handles_ ? std::bit_cast<const Word*>(array)[index] : std::bit_cast<const int*>(array)[index];
  }

  bool has_threads = true;
  double tick_seconds;

 private:
  using Question = int (*)(Word, int*);

  static int ask(Question question, Word handle) {
    int answer = 0;
    if (question != nullptr) question(handle, &answer);
    return std::max(answer, 0);
  }

  bool has_wide_handles_ = false;
  Question type_size_;
  int (*large_type_size_)(Word, std::int64_t*);
  Question size_;
  Question is_inter_;
};

}  // namespace teamtune::tool
