// Counts and times MPI calls, and passes each on to the program's own library.
//
// Handles are integers in MPICH and pointers in Open MPI. So that this works with either, it includes no mpi.h: every
// argument is a machine word, as the calling conventions of 64-bit Linux pass it, and handles are only handed back.

#include <dlfcn.h>
#include <link.h>

#include <array>
#include <atomic>
#include <bit>
#include <cstdio>
#include <cstdlib>
#include <mutex>
#include <numeric>
#include <string>
#include <vector>

#include "rows.hpp"
#include "ticks.hpp"

namespace teamtune::tool {
namespace {

using Word = std::intptr_t;
// MPI_Sendrecv has the most. Words past a call's last argument are passed on unread.
using Words = std::array<Word, 12>;
using Function = int (*)(Word, Word, Word, Word, Word, Word, Word, Word, Word, Word, Word, Word);
using Question = int (*)(Word, int*);

// Python loads MPI where RTLD_NEXT does not look.
void* in_any_library(const char* name) {
  std::vector<std::string> paths;
  ::dl_iterate_phdr(
      [](dl_phdr_info* object, std::size_t, void* all) {
        static_cast<std::vector<std::string>*>(all)->emplace_back(object->dlpi_name);
        return 0;
      },
      &paths);
  for (const std::string& path : paths) {
    void* library = path.empty() ? nullptr : ::dlopen(path.c_str(), RTLD_LAZY | RTLD_NOLOAD);
    if (library != nullptr && ::dlsym(library, "MPI_Init") != nullptr) return ::dlsym(library, name);
  }
  return nullptr;
}

template <class Pointer>
Pointer next_definition(const char* name) {
  void* found = ::dlsym(RTLD_NEXT, name);
  return reinterpret_cast<Pointer>(found != nullptr ? found : in_any_library(name));
}

class Library {
 public:
  Library() {
    constexpr int thread_multiple = 3;
    int level = 0;
    if (const auto query = next_definition<int (*)(int*)>("MPI_Query_thread")) query(&level);
    has_threads = level >= thread_multiple;
    std::string version(16U << 10U, '\0');
    int length = 0;
    if (const auto query = next_definition<int (*)(char*, int*)>("MPI_Get_library_version"))
      query(version.data(), &length);
    add_fact(tally::mpi_fact, version.c_str());  // NOLINT(readability-redundant-string-cstr): up to its end
  }

  std::int64_t type_size(Word type) const { return ask(type_size_, type); }
  std::int64_t size(Word communicator) const { return ask(size_, communicator); }
  bool is_inter(Word communicator) const { return ask(is_inter_, communicator) != 0; }

  bool has_threads;
  double tick_seconds = measure_tick_seconds();

 private:
  static int ask(Question question, Word handle) {
    int answer = 0;
    if (question != nullptr) question(handle, &answer);
    return std::max(answer, 0);
  }

  Question type_size_ = next_definition<Question>("MPI_Type_size");
  Question size_ = next_definition<Question>("MPI_Comm_size");
  Question is_inter_ = next_definition<Question>("MPI_Comm_test_inter");
};

/// Where a call's arguments are, counted from 0; -1 for one that it lacks.
struct Shape {
  int count = -1;
  int type = -1;
  int communicator = -1;
  int root = -1;
  /// The buffer that may be MPI_IN_PLACE, and the count to use then, which its type follows.
  int buffer = -1;
  int count_in_place = -1;
  /// Whether the count is an array with one for each rank.
  bool has_counts = false;
};

std::int64_t bytes_of(const Library& library, const Shape& shape, const Words& words, std::int64_t ranks) {
  // On an intercommunicator, a negative root leaves the other arguments without meaning.
  if (shape.count < 0 || (shape.root >= 0 && static_cast<int>(words.at(shape.root)) < 0)) return 0;
  // MPI_IN_PLACE is 1 in Open MPI, and -1 in MPICH.
  const bool is_in_place = shape.buffer >= 0 && std::abs(words.at(shape.buffer)) == 1;
  if (is_in_place && shape.count_in_place < 0) return 0;
  const Word type = words.at(is_in_place ? shape.count_in_place + 1 : shape.type);
  std::int64_t count = static_cast<int>(words.at(is_in_place ? shape.count_in_place : shape.count));
  if (shape.has_counts) {
    if (ranks == 0 || library.is_inter(words.at(shape.communicator))) return 0;
    const auto* counts = std::bit_cast<const int*>(words.at(shape.count));
    count = (std::accumulate(counts, counts + ranks, std::int64_t{0}) + ranks - 1) / ranks;
  }
  return count > 0 ? count * library.type_size(type) : 0;
}

// The rows of one MPI function.
class Call {
 public:
  constexpr Call(const char* name, Shape shape) : name_(name), shape_(shape) {}

  int run(const Words& w) {
    Function function = function_.load(std::memory_order_relaxed);
    if (function == nullptr) function_ = function = next_definition<Function>(name_);
    if (function == nullptr) {
      std::fprintf(stderr, "teamtune: the program calls %s, which its MPI library lacks\n", name_);
      std::abort();
    }
    const std::int64_t start = ticks();
    const int status = function(w[0], w[1], w[2], w[3], w[4], w[5], w[6], w[7], w[8], w[9], w[10], w[11]);
    const std::int64_t spent = std::max<std::int64_t>(0, ticks() - start);
    // The handles of a call that failed may be unfit to ask about.
    if (status == 0 && is_counting()) count(w, spent);
    return status;
  }

 private:
  static constexpr std::size_t most_exact_sizes = 256;
  static constexpr std::size_t slots = 1024;

  void count(const Words& words, std::int64_t spent) {
    static const Library library;
    const std::int64_t ranks = shape_.communicator < 0 ? 0 : library.size(words.at(shape_.communicator));
    const std::int64_t bytes = bytes_of(library, shape_, words, ranks);
    std::unique_lock lock(mutex_, std::defer_lock);
    if (library.has_threads) lock.lock();
    tally::Row& row = row_for(bytes, ranks);
    ++row.count;
    row.seconds += static_cast<double>(spent) * library.tick_seconds;
  }

  tally::Row& row_for(std::int64_t bytes, std::int64_t ranks) {
    if (rows_ == nullptr) rows_ = new std::array<tally::Row*, slots>();
    tally::Row** slot = &find(tally::Kind::call, bytes, ranks);
    auto kind = tally::Kind::call;
    if (*slot == nullptr && used_ >= most_exact_sizes) {
      // There are few powers of two, so the table never fills as long as the ranks are dropped in the end.
      kind = tally::Kind::rounded_call;
      bytes = static_cast<std::int64_t>(std::bit_ceil(static_cast<std::uint64_t>(bytes)));
      slot = &find(kind, bytes, ranks);
      if (*slot == nullptr && used_ >= slots * 3 / 4) slot = &find(kind, bytes, ranks = 0);
    }
    if (*slot == nullptr) {
      *slot = &add_row(kind, name_, bytes, ranks);
      ++used_;
    }
    return **slot;
  }

  tally::Row*& find(tally::Kind kind, std::int64_t bytes, std::int64_t ranks) {
    for (auto i = (static_cast<std::uint64_t>(bytes + (31 * ranks)) * 0x9e3779b97f4a7c15U) >> 54U;; ++i) {
      tally::Row*& row = rows_->at(i % slots);
      if (row == nullptr || (row->first == bytes && row->second == ranks && row->kind == kind)) return row;
    }
  }

  const char* name_;
  Shape shape_;
  std::atomic<Function> function_ = nullptr;
  std::mutex mutex_;
  std::array<tally::Row*, slots>* rows_ = nullptr;
  std::size_t used_ = 0;
};

constexpr Shape no_data{};
constexpr Shape message{.count = 1, .type = 2, .communicator = 5};
constexpr Shape reduction{.count = 2, .type = 3, .communicator = 5};
constexpr Shape all_to_all{.count = 4, .type = 5, .communicator = 6};
constexpr Shape barrier{.communicator = 0};
constexpr Shape broadcast{.count = 1, .type = 2, .communicator = 4, .root = 3};
constexpr Shape reduce{.count = 2, .type = 3, .communicator = 6, .root = 5};
constexpr Shape gather{.count = 1, .type = 2, .communicator = 7, .root = 6, .buffer = 0, .count_in_place = 4};
constexpr Shape scatter{.count = 4, .type = 5, .communicator = 7, .root = 6, .buffer = 3, .count_in_place = 1};
constexpr Shape gatherv{.count = 1, .type = 2, .communicator = 8, .root = 7, .buffer = 0};
constexpr Shape scatterv{.count = 5, .type = 6, .communicator = 8, .root = 7, .buffer = 4};
constexpr Shape allgatherv{.count = 4, .type = 6, .communicator = 7, .has_counts = true};
constexpr Shape alltoallv{.count = 5, .type = 7, .communicator = 8, .has_counts = true};
constexpr Shape reduce_scatter{.count = 2, .type = 3, .communicator = 5, .has_counts = true};
constexpr Shape sendrecv{.count = 1, .type = 2, .communicator = 10};
constexpr Shape sendrecv_replace{.count = 1, .type = 2, .communicator = 7};
constexpr Shape probe{.communicator = 2};
constexpr Shape neighbor_alltoallv{.communicator = 8};

}  // namespace

#define TEAMTUNE_COUNT(name, shape)                                                                           \
  extern "C" int name(Word a, Word b, Word c, Word d, Word e, Word f, Word g, Word h, Word i, Word j, Word k, \
                      Word l) {                                                                               \
    static constinit Call call(#name, shape);                                                                 \
    return call.run({a, b, c, d, e, f, g, h, i, j, k, l});                                                    \
  }

TEAMTUNE_COUNT(MPI_Send, message)
TEAMTUNE_COUNT(MPI_Ssend, message)
TEAMTUNE_COUNT(MPI_Rsend, message)
TEAMTUNE_COUNT(MPI_Bsend, message)
TEAMTUNE_COUNT(MPI_Isend, message)
TEAMTUNE_COUNT(MPI_Issend, message)
TEAMTUNE_COUNT(MPI_Irsend, message)
TEAMTUNE_COUNT(MPI_Ibsend, message)
TEAMTUNE_COUNT(MPI_Recv, message)
TEAMTUNE_COUNT(MPI_Irecv, message)
TEAMTUNE_COUNT(MPI_Sendrecv, sendrecv)
TEAMTUNE_COUNT(MPI_Sendrecv_replace, sendrecv_replace)
TEAMTUNE_COUNT(MPI_Probe, probe)
TEAMTUNE_COUNT(MPI_Iprobe, probe)
TEAMTUNE_COUNT(MPI_Wait, no_data)
TEAMTUNE_COUNT(MPI_Waitall, no_data)
TEAMTUNE_COUNT(MPI_Waitany, no_data)
TEAMTUNE_COUNT(MPI_Waitsome, no_data)
TEAMTUNE_COUNT(MPI_Test, no_data)
TEAMTUNE_COUNT(MPI_Testall, no_data)
TEAMTUNE_COUNT(MPI_Testany, no_data)
TEAMTUNE_COUNT(MPI_Testsome, no_data)
TEAMTUNE_COUNT(MPI_Start, no_data)
TEAMTUNE_COUNT(MPI_Startall, no_data)
TEAMTUNE_COUNT(MPI_Barrier, barrier)
TEAMTUNE_COUNT(MPI_Ibarrier, barrier)
TEAMTUNE_COUNT(MPI_Bcast, broadcast)
TEAMTUNE_COUNT(MPI_Ibcast, broadcast)
TEAMTUNE_COUNT(MPI_Reduce, reduce)
TEAMTUNE_COUNT(MPI_Ireduce, reduce)
TEAMTUNE_COUNT(MPI_Allreduce, reduction)
TEAMTUNE_COUNT(MPI_Iallreduce, reduction)
TEAMTUNE_COUNT(MPI_Scan, reduction)
TEAMTUNE_COUNT(MPI_Iscan, reduction)
TEAMTUNE_COUNT(MPI_Exscan, reduction)
TEAMTUNE_COUNT(MPI_Iexscan, reduction)
TEAMTUNE_COUNT(MPI_Reduce_scatter_block, reduction)
TEAMTUNE_COUNT(MPI_Ireduce_scatter_block, reduction)
TEAMTUNE_COUNT(MPI_Reduce_scatter, reduce_scatter)
TEAMTUNE_COUNT(MPI_Ireduce_scatter, reduce_scatter)
TEAMTUNE_COUNT(MPI_Allgather, all_to_all)
TEAMTUNE_COUNT(MPI_Iallgather, all_to_all)
TEAMTUNE_COUNT(MPI_Alltoall, all_to_all)
TEAMTUNE_COUNT(MPI_Ialltoall, all_to_all)
TEAMTUNE_COUNT(MPI_Neighbor_allgather, all_to_all)
TEAMTUNE_COUNT(MPI_Ineighbor_allgather, all_to_all)
TEAMTUNE_COUNT(MPI_Neighbor_alltoall, all_to_all)
TEAMTUNE_COUNT(MPI_Ineighbor_alltoall, all_to_all)
TEAMTUNE_COUNT(MPI_Neighbor_alltoallv, neighbor_alltoallv)
TEAMTUNE_COUNT(MPI_Ineighbor_alltoallv, neighbor_alltoallv)
TEAMTUNE_COUNT(MPI_Allgatherv, allgatherv)
TEAMTUNE_COUNT(MPI_Iallgatherv, allgatherv)
TEAMTUNE_COUNT(MPI_Alltoallv, alltoallv)
TEAMTUNE_COUNT(MPI_Ialltoallv, alltoallv)
TEAMTUNE_COUNT(MPI_Gather, gather)
TEAMTUNE_COUNT(MPI_Igather, gather)
TEAMTUNE_COUNT(MPI_Gatherv, gatherv)
TEAMTUNE_COUNT(MPI_Igatherv, gatherv)
TEAMTUNE_COUNT(MPI_Scatter, scatter)
TEAMTUNE_COUNT(MPI_Iscatter, scatter)
TEAMTUNE_COUNT(MPI_Scatterv, scatterv)
TEAMTUNE_COUNT(MPI_Iscatterv, scatterv)

}  // namespace teamtune::tool
