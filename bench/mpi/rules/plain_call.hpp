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

 private:
  std::string collective_;
  std::int64_t bytes_;
  int count_;
  bool is_reduction_;
  std::vector<unsigned char> out_;
  std::vector<unsigned char> in_;
};

}  // namespace teamtune
