#pragma once

#include <mpi.h>

#include <teamtune/operation.hpp>
#include <vector>

#include "kinds/exchange/variant.hpp"

namespace teamtune {

/// One step of an exchange under one variant, through MPI's four stages. Every completion style is here, once.
class Requests {
 public:
  Requests(const std::vector<Operation>& operations, const Variant& variant, MPI_Comm comm, int partitions);
  Requests(const Requests&) = delete;
  Requests& operator=(const Requests&) = delete;
  ~Requests() { free(); }

  void initialize();
  /// For the blocking variant, this is the whole operation.
  void start();
  /// One MPI_Test for each request, which lets the library make progress.
  void poke();
  void complete();
  void free();

 private:
  int partitions_of(const Operation::Request& request) const;

  const std::vector<Operation>& operations_;
  const Variant& variant_;
  MPI_Comm comm_;
  int partitions_;
  std::vector<const Operation::Request*> calls_;
  std::vector<MPI_Request> handles_;
};

}  // namespace teamtune
