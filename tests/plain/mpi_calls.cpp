// An MPI program for two ranks that knows nothing of teamtune, and does what its first argument says.

#include <mpi.h>

#include <array>
#include <functional>
#include <map>
#include <string>
#include <vector>

#include "../library/simulated_clock.hpp"

namespace {

constexpr int steps = 10;
int own_rank = 0;
int other_rank = 1;
double value = 1;
double result = 0;
int late_rank = 0;

// One rank works on, while the other waits in its next call.
void be_late(double seconds = 0.03) {
  if (own_rank == late_rank) return teamtune::test::spend(seconds);
  teamtune::test::wait_in_next_call(seconds);
}

const std::map<std::string, std::function<void()>> calls{
    {"barrier",
     [] {
       be_late();
       MPI_Barrier(MPI_COMM_WORLD);
     }},
    {"bcast",
     [] {
       be_late();
       MPI_Bcast(&value, 1, MPI_DOUBLE, 0, MPI_COMM_WORLD);
     }},
    {"iallreduce",
     [] {
       MPI_Request request = MPI_REQUEST_NULL;
       MPI_Iallreduce(&value, &result, 1, MPI_DOUBLE, MPI_SUM, MPI_COMM_WORLD, &request);
       be_late();
       MPI_Waitall(1, &request, MPI_STATUSES_IGNORE);
     }},
    {"halo",
     [] {
       std::array<MPI_Request, 2> requests{};
       MPI_Isend(&value, 1, MPI_DOUBLE, other_rank, 0, MPI_COMM_WORLD, requests.data());
       MPI_Irecv(&result, 1, MPI_DOUBLE, other_rank, 0, MPI_COMM_WORLD, &requests[1]);
       be_late();
       MPI_Waitall(2, requests.data(), MPI_STATUSES_IGNORE);
     }},
    {"matched",
     [] {
       be_late();
       if (own_rank == 0) return static_cast<void>(MPI_Send(&value, 1, MPI_DOUBLE, 1, 0, MPI_COMM_WORLD));
       MPI_Message message = MPI_MESSAGE_NULL;
       MPI_Mprobe(0, 0, MPI_COMM_WORLD, &message, MPI_STATUS_IGNORE);
       MPI_Mrecv(&result, 1, MPI_DOUBLE, &message, MPI_STATUS_IGNORE);
     }},
    {"split",
     [] {
       MPI_Comm half = MPI_COMM_NULL;
       be_late();
       MPI_Comm_split(MPI_COMM_WORLD, own_rank, 0, &half);
       MPI_Comm_free(&half);
     }},
};

void large_reductions() {
  std::vector<double> data(1 << 20);
  for (int step = 0; step < steps; ++step) {
    teamtune::test::wait_in_next_call(0.03);
    MPI_Allreduce(MPI_IN_PLACE, data.data(), 1 << 20, MPI_DOUBLE, MPI_SUM, MPI_COMM_WORLD);
  }
}

void persistent_messages() {
  std::array<MPI_Request, 2> requests{};
  MPI_Send_init(&value, 1, MPI_DOUBLE, other_rank, 0, MPI_COMM_WORLD, requests.data());
  MPI_Recv_init(&result, 1, MPI_DOUBLE, other_rank, 0, MPI_COMM_WORLD, &requests[1]);
  for (int step = 0; step < steps; ++step) {
    MPI_Startall(2, requests.data());
    for (int is_done = 0; is_done == 0;) MPI_Testall(2, requests.data(), &is_done, MPI_STATUSES_IGNORE);
  }
  for (MPI_Request& request : requests) MPI_Request_free(&request);
}

// A library gives the handle of a freed type to the next one.
void types_in_turn(std::vector<double>& data) {
  for (const int length : {11, 13}) {
    MPI_Datatype type = MPI_DATATYPE_NULL;
    MPI_Type_contiguous(length, MPI_DOUBLE, &type);
    MPI_Type_commit(&type);
    MPI_Bcast(data.data(), 1, type, 0, MPI_COMM_WORLD);
    MPI_Type_free(&type);
  }
}

void every_kind(const char* file_name) {
  std::vector<double> data(100);
  std::vector<double> received(100);
  const std::array counts{3, 3};
  const std::array offsets{0, 24};
  const std::array types{MPI_DOUBLE, MPI_DOUBLE};
  MPI_Alltoallw(data.data(), counts.data(), offsets.data(), types.data(), received.data(), counts.data(),
                offsets.data(), types.data(), MPI_COMM_WORLD);
  const int two = 2;
  const int is_periodic = 0;
  MPI_Comm line = MPI_COMM_NULL;
  MPI_Cart_create(MPI_COMM_WORLD, 1, &two, &is_periodic, 0, &line);
  MPI_Neighbor_allgather(data.data(), 4, MPI_DOUBLE, received.data(), 4, MPI_DOUBLE, line);

  double* base = nullptr;
  MPI_Win window = MPI_WIN_NULL;
  MPI_Win_allocate(800, 8, MPI_INFO_NULL, MPI_COMM_WORLD, static_cast<void*>(&base), &window);
  MPI_Win_lock_all(0, window);
  MPI_Put(data.data(), 5, MPI_DOUBLE, other_rank, 0, 5, MPI_DOUBLE, window);
  MPI_Request request = MPI_REQUEST_NULL;
  MPI_Rget_accumulate(data.data(), 6, MPI_DOUBLE, received.data(), 6, MPI_DOUBLE, other_rank, 50, 6, MPI_DOUBLE,
                      MPI_SUM, window, &request);
  MPI_Wait(&request, MPI_STATUS_IGNORE);  // NOLINT(clang-analyzer-optin.mpi.MPI-Checker): it knows no one-sided call
  MPI_Win_unlock_all(window);
  MPI_Win_free(&window);

  MPI_File file = MPI_FILE_NULL;
  MPI_File_open(MPI_COMM_WORLD, file_name, MPI_MODE_CREATE | MPI_MODE_WRONLY, MPI_INFO_NULL, &file);
  MPI_File_write_at_all(file, MPI_Offset{56} * own_rank, data.data(), 7, MPI_DOUBLE, MPI_STATUS_IGNORE);
  MPI_File_close(&file);
  MPI_Send(data.data(), 8, MPI_DOUBLE, MPI_PROC_NULL, 0, MPI_COMM_WORLD);
  MPI_Comm_set_errhandler(line, MPI_ERRORS_RETURN);
  MPI_Ssend(data.data(), 8, MPI_DOUBLE, 7, 0, line);
  persistent_messages();
  types_in_turn(data);
#if MPI_VERSION >= 4
  MPI_Allreduce_c(data.data(), received.data(), 9, MPI_DOUBLE, MPI_SUM, MPI_COMM_WORLD);
#endif
}

}  // namespace

int main(int argc, char** argv) {
  MPI_Init(&argc, &argv);
  MPI_Comm_rank(MPI_COMM_WORLD, &own_rank);
  other_rank = 1 - own_rank;
  const std::string mode = argv[1];
  if (mode == "every_kind") every_kind(argv[2]);
  if (mode == "large") large_reductions();
  for (int step = 0; step < steps && calls.contains(mode); ++step) {
    late_rank = argc > 2 ? step % 2 : 0;
    calls.at(mode)();
  }
  if (mode == "end") MPI_Barrier(MPI_COMM_WORLD);
  if (mode == "end") be_late(0.3);
  MPI_Finalize();
}
