#pragma once

// A blocking collective as an unmodified program calls it, on the host's memory.

#include <mpi.h>

#include <cstdint>
#include <string>
#include <vector>

namespace teamtune {

class PlainCall {
 public:
  /// `bytes` is one rank's part.
  PlainCall(std::string collective, std::int64_t bytes);

  const std::string& collective() const { return collective_; }
  std::int64_t bytes() const { return bytes_; }
  int count() const { return count_; }

  /// Collective. Returns MPI's code.
  int run(MPI_Comm comm);
  /// Makes a large message as new as one that has just been computed.
  void rewrite();
  /// Collective. Makes the call in each form that a rule may meet and tuning has not. Returns the first that gives
  /// wrong data.
  std::string check(MPI_Comm comm);

 private:
  struct Form {
    const char* name = "doubles";
    bool is_in_place = false;
    bool has_last_root = false;
    /// One element of a datatype as large as the part: in a reduction on every rank, and otherwise on every other.
    bool has_large_type = false;
    bool commutes = true;
  };

  int call(MPI_Comm comm, const Form& form, int count, MPI_Datatype type, MPI_Op op);
  bool is_right(MPI_Comm comm, const Form& form);
  void fill(const Form& form);
  bool has_expected(const Form& form) const;
  static int root_of(const Form& form);

  std::string collective_;
  std::int64_t bytes_;
  int count_;
  bool is_reduction_;
  std::vector<unsigned char> out_;
  std::vector<unsigned char> in_;
};

}  // namespace teamtune
