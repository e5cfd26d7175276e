#pragma once

// What differs between MPI libraries. It is all in headers, so that teamtune::apply links none.

#include <mpi.h>
#ifdef OPEN_MPI
#include <mpi-ext.h>
#endif

#include <array>
#include <cstdio>
#include <cstdlib>
#include <string>
#include <string_view>
#include <teamtune/detail/message_memory.hpp>
#include <teamtune/lookup.hpp>
#include <type_traits>

/// A function object for an MPI function that this library may lack; if so, it cannot be invoked. MPI_VERSION does
/// not tell: Open MPI 5 says 3, and has most of 4.
#define TEAMTUNE_IF_DECLARED(function) \
  [](auto... teamtune_given) -> decltype(function(teamtune_given...)) { return function(teamtune_given...); }

namespace teamtune::detail {

/// As a first argument, finds the functions below.
struct Extension {};

#ifdef OMPI_HAVE_MPI_EXT_PCOLLREQ
// Open MPI 4 has the persistent collectives under MPIX_ names.
#define TEAMTUNE_EXTENSION(name)                                     \
  template <class... Arguments>                                      \
  int MPI_##name##_init(Extension /*tag*/, Arguments... arguments) { \
    return MPIX_##name##_init(arguments...);                         \
  }
TEAMTUNE_EXTENSION(Allgather)
TEAMTUNE_EXTENSION(Allgatherv)
TEAMTUNE_EXTENSION(Allreduce)
TEAMTUNE_EXTENSION(Alltoall)
TEAMTUNE_EXTENSION(Alltoallv)
TEAMTUNE_EXTENSION(Alltoallw)
TEAMTUNE_EXTENSION(Barrier)
TEAMTUNE_EXTENSION(Bcast)
TEAMTUNE_EXTENSION(Exscan)
TEAMTUNE_EXTENSION(Gather)
TEAMTUNE_EXTENSION(Gatherv)
TEAMTUNE_EXTENSION(Neighbor_allgather)
TEAMTUNE_EXTENSION(Neighbor_allgatherv)
TEAMTUNE_EXTENSION(Neighbor_alltoall)
TEAMTUNE_EXTENSION(Neighbor_alltoallv)
TEAMTUNE_EXTENSION(Neighbor_alltoallw)
TEAMTUNE_EXTENSION(Reduce)
TEAMTUNE_EXTENSION(Reduce_scatter)
TEAMTUNE_EXTENSION(Reduce_scatter_block)
TEAMTUNE_EXTENSION(Scan)
TEAMTUNE_EXTENSION(Scatter)
TEAMTUNE_EXTENSION(Scatterv)
#undef TEAMTUNE_EXTENSION
#endif

/// Aborts with MPI's own words unless `code` is MPI_SUCCESS. One rank cannot recover alone, and the supervisor
/// records the words against the config in flight.
inline void check_mpi(int code) {
  if (code == MPI_SUCCESS) return;
  std::array<char, MPI_MAX_ERROR_STRING> text{};
  int length = 0;
  MPI_Error_string(code, text.data(), &length);
  std::fprintf(stderr, "MPI error: %s\n", text.data());
  std::abort();
}

/// Calls a function of MPI's, and returns what it writes to its last argument.
template <class Result, class Function, class... Arguments>
Result from_mpi(Function function, Arguments... arguments) {
  Result result{};
  check_mpi(function(arguments..., &result));
  return result;
}

inline int rank_in(MPI_Comm comm) { return from_mpi<int>(MPI_Comm_rank, comm); }
inline int size_of(MPI_Comm comm) { return from_mpi<int>(MPI_Comm_size, comm); }
inline bool mpi_is_finalized() { return from_mpi<int>(MPI_Finalized) != 0; }

/// The library's name and version. MPI need not be initialised.
inline std::string mpi_library() {
  std::array<char, MPI_MAX_LIBRARY_VERSION_STRING> version{};
  int length = 0;
  MPI_Get_library_version(version.data(), &length);
  return mpi_library_name(version.data());
}

/// The standard has no way to ask, so each library has its own.
inline bool library_is_gpu_aware([[maybe_unused]] std::string_view backend) {
#if defined(CRAY_MPICH_VERSION)
  const char* enabled = std::getenv("MPICH_GPU_SUPPORT_ENABLED");
  return enabled != nullptr && std::string_view(enabled) == "1";
#elif defined(MPIX_GPU_SUPPORT_CUDA)
  int kind = backend == "SYCL" ? MPIX_GPU_SUPPORT_ZE : MPIX_GPU_SUPPORT_CUDA;
  if (backend == "HIP") {
#ifdef MPIX_GPU_SUPPORT_HIP
    kind = MPIX_GPU_SUPPORT_HIP;
#else
    // MPICH before 4.0.
    return false;
#endif
  }
  int supported = 0;
  MPIX_GPU_query_support(kind, &supported);
  return supported != 0;
#else
#if defined(MPIX_CUDA_AWARE_SUPPORT) && MPIX_CUDA_AWARE_SUPPORT
  if (backend == "Cuda") return MPIX_Query_cuda_support() != 0;
#endif
#ifdef MPIX_ROCM_AWARE_SUPPORT
  if (backend == "HIP") return MPIX_Query_rocm_support() != 0;
#endif
  return false;
#endif
}

/// Whether MPI can be handed the default memory space's pointers.
inline bool mpi_takes_device_memory() { return takes_device_memory(library_is_gpu_aware); }

/// Owns one of MPI's handles, and may outlive MPI.
template <class Handle, int (*Free)(Handle*)>
class Owned {
 public:
  explicit Owned(Handle handle) : handle_(handle) {}
  Owned(const Owned&) = delete;
  Owned& operator=(const Owned&) = delete;
  ~Owned() {
    if (!mpi_is_finalized()) Free(&handle_);
  }

  Handle get() const { return handle_; }

 private:
  Handle handle_;
};

using Communicator = Owned<MPI_Comm, MPI_Comm_free>;

/// Collective. Its errors come back as codes. Without `hints`, it has those of `comm`.
inline Communicator duplicate(MPI_Comm comm, MPI_Info hints = MPI_INFO_NULL) {
  const auto copy = hints == MPI_INFO_NULL ? from_mpi<MPI_Comm>(MPI_Comm_dup, comm)
                                           : from_mpi<MPI_Comm>(MPI_Comm_dup_with_info, comm, hints);
  check_mpi(MPI_Comm_set_errhandler(copy, MPI_ERRORS_RETURN));
  return Communicator(copy);
}

}  // namespace teamtune::detail
