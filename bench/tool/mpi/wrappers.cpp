// The list of the MPI functions that are counted: all that may wait, move data, or set up something that does. A line
// makes the wrappers of one function, with those of its variants.

#include "counting.hpp"

namespace teamtune::tool {
namespace shapes {

using enum counters::Pattern;

constexpr Shape no_data{};
constexpr Shape freeing{.frees_handle = true};
constexpr Shape start_or_end{.pattern = lifetime};
constexpr Shape data_at(int count) { return {.count = count, .type = count + 1}; }
constexpr Shape all_ranks_of(int communicator) { return {.pattern = synchronising, .communicator = communicator}; }
constexpr Shape all_ranks = all_ranks_of(-1);

constexpr Shape message(counters::Pattern pattern) {
  return {.pattern = pattern, .count = 1, .type = 2, .communicator = 5, .peer = 3, .is_short = true};
}
constexpr Shape both_ways(int source) {
  return {.pattern = send, .count = 1, .type = 2, .communicator = source + 2, .peer = 3, .second_peer = source};
}
constexpr Shape matched_message{.pattern = receive, .count = 1, .type = 2};
constexpr Shape probing(int success) { return {.pattern = receive, .communicator = 2, .success = success}; }
constexpr Shape partitioned(counters::Pattern pattern) {
  return {.pattern = pattern,
          .count = 2,
          .type = 3,
          .communicator = 6,
          .is_large = true,
          .partitions = 1,
          .new_request = 8};
}

constexpr Shape completing_one(int success) {
  return {.pattern = receive, .requests = 0, .success = success, .is_short = true};
}
constexpr Shape completing_many(int success) {
  return {.pattern = receive, .requests = 1, .request_count = 0, .success = success, .is_short = true};
}
constexpr Shape starting_one{.requests = 0, .is_short = true};
constexpr Shape starting_many{.requests = 1, .request_count = 0, .is_short = true};

constexpr Shape reduction{.pattern = synchronising, .count = 2, .type = 3, .communicator = 5};
constexpr Shape prefix_sum{.pattern = chain, .count = 2, .type = 3, .communicator = 5};
constexpr Shape all_to_all{.pattern = synchronising, .count = 4, .type = 5, .communicator = 6};
constexpr Shape broadcast{.pattern = tree, .count = 1, .type = 2, .communicator = 4, .root = 3};
constexpr Shape reduce{.pattern = tree, .count = 2, .type = 3, .communicator = 6, .root = 5};
constexpr Shape gather{
    .pattern = chain, .count = 1, .type = 2, .communicator = 7, .root = 6, .buffer = 0, .count_in_place = 4};
constexpr Shape scatter{
    .pattern = chain, .count = 4, .type = 5, .communicator = 7, .root = 6, .buffer = 3, .count_in_place = 1};
constexpr Shape gatherv{.pattern = chain, .count = 1, .type = 2, .communicator = 8, .root = 7, .buffer = 0};
constexpr Shape scatterv{.pattern = chain, .count = 5, .type = 6, .communicator = 8, .root = 7, .buffer = 4};
constexpr Shape allgatherv{.pattern = synchronising, .count = 4, .type = 6, .communicator = 7, .has_counts = true};
constexpr Shape alltoallv{.pattern = uneven, .count = 5, .type = 7, .communicator = 8, .has_counts = true};
constexpr Shape alltoallw{
    .pattern = uneven, .count = 5, .type = 7, .communicator = 8, .has_counts = true, .has_types = true};
constexpr Shape reduce_scatter{.pattern = synchronising, .count = 2, .type = 3, .communicator = 5, .has_counts = true};
constexpr Shape neighbours{.pattern = uneven, .count = 4, .type = 5, .communicator = 6};
constexpr Shape neighbor_allgatherv{.pattern = uneven, .count = 1, .type = 2, .communicator = 7};
constexpr Shape neighbor_alltoallv{.pattern = uneven, .communicator = 8};

}  // namespace shapes

using namespace shapes;

template <Shape shape, class... Rest>
[[gnu::always_inline]] inline int run_call(Call& call, bool by_profiling_name, Word a, Word b, Word c, Word d, Word e,
                                           Word f, Word g, Rest... rest) {
  if constexpr (shape.is_short) return call.run_short<shape>(by_profiling_name, {a, b, c, d, e, f, g});
  return call.run(by_profiling_name, {a, b, c, d, e, f, g, rest...});
}

// NOLINTBEGIN(bugprone-macro-parentheses)
#define TEAMTUNE_WRAPPER(name, call, shape, by_profiling_name)                                                        \
  extern "C" int name(Word a, Word b, Word c, Word d, Word e, Word f, Word g, Word h, Word i, Word j, Word k, Word l, \
                      Word m) {                                                                                       \
    return run_call<shape>(call, by_profiling_name, a, b, c, d, e, f, g, h, i, j, k, l, m);                           \
  }

#define TEAMTUNE_COUNT(name, shape)                 \
  constinit Call call_##name("P" #name, shape);     \
  TEAMTUNE_WRAPPER(name, call_##name, shape, false) \
  TEAMTUNE_WRAPPER(P##name, call_##name, shape, true)

#define TEAMTUNE_CALL(name, shape) TEAMTUNE_COUNT(MPI_##name, shape)

// With its form for large counts.
#define TEAMTUNE_SIZED(name, shape) \
  TEAMTUNE_CALL(name, shape)        \
  TEAMTUNE_CALL(name##_c, shape.large())

// With its nonblocking form, which has its request at this position.
#define TEAMTUNE_TRANSFER(name, nonblocking, shape, request) \
  TEAMTUNE_SIZED(name, shape)                                \
  TEAMTUNE_SIZED(nonblocking, shape.making_request(request))

// With its persistent form too.
#define TEAMTUNE_MESSAGE(name, nonblocking, shape) \
  TEAMTUNE_TRANSFER(name, nonblocking, shape, 6)   \
  TEAMTUNE_SIZED(name##_init, shape.making_request(6))

// Its communicator comes last. Open MPI 4 has the persistent form as an extension.
#define TEAMTUNE_COLLECTIVE(name, nonblocking, shape)                       \
  TEAMTUNE_TRANSFER(name, nonblocking, shape, shape.communicator + 1)       \
  TEAMTUNE_SIZED(name##_init, shape.making_request(shape.communicator + 2)) \
  TEAMTUNE_COUNT(MPIX_##name##_init, shape.making_request(shape.communicator + 2))
// NOLINTEND(bugprone-macro-parentheses)

TEAMTUNE_CALL(Init, start_or_end)
TEAMTUNE_CALL(Init_thread, start_or_end)
TEAMTUNE_CALL(Finalize, start_or_end)
TEAMTUNE_CALL(Session_init, start_or_end)
TEAMTUNE_CALL(Session_finalize, start_or_end)

TEAMTUNE_MESSAGE(Send, Isend, message(send))
TEAMTUNE_MESSAGE(Ssend, Issend, message(send))
TEAMTUNE_MESSAGE(Rsend, Irsend, message(send))
TEAMTUNE_MESSAGE(Bsend, Ibsend, message(send))
TEAMTUNE_MESSAGE(Recv, Irecv, message(receive))
TEAMTUNE_TRANSFER(Sendrecv, Isendrecv, both_ways(8), 11)
TEAMTUNE_TRANSFER(Sendrecv_replace, Isendrecv_replace, both_ways(5), 8)
TEAMTUNE_TRANSFER(Mrecv, Imrecv, matched_message, 4)
TEAMTUNE_CALL(Probe, probing(-1))
TEAMTUNE_CALL(Mprobe, probing(-1))
TEAMTUNE_CALL(Iprobe, probing(3))
TEAMTUNE_CALL(Improbe, probing(3))
TEAMTUNE_CALL(Psend_init, partitioned(send))
TEAMTUNE_CALL(Precv_init, partitioned(receive))
TEAMTUNE_CALL(Pready, no_data)
TEAMTUNE_CALL(Pready_range, no_data)
TEAMTUNE_CALL(Pready_list, no_data)
TEAMTUNE_CALL(Parrived, no_data)
TEAMTUNE_SIZED(Buffer_detach, no_data)
TEAMTUNE_CALL(Buffer_flush, no_data)

TEAMTUNE_CALL(Wait, completing_one(-1))
TEAMTUNE_CALL(Waitall, completing_many(-1))
TEAMTUNE_CALL(Waitany, completing_many(-1))
TEAMTUNE_CALL(Waitsome, completing_many(-1))
TEAMTUNE_CALL(Test, completing_one(1))
TEAMTUNE_CALL(Testall, completing_many(2))
TEAMTUNE_CALL(Testany, completing_many(3))
TEAMTUNE_CALL(Testsome, completing_many(2))
TEAMTUNE_CALL(Start, starting_one)
TEAMTUNE_CALL(Startall, starting_many)
TEAMTUNE_CALL(Request_get_status, (Shape{.pattern = receive, .success = 1}))
TEAMTUNE_CALL(Grequest_start, no_data.making_request(4))
TEAMTUNE_CALL(Cancel, no_data)

TEAMTUNE_CALL(Barrier, all_ranks_of(0))
TEAMTUNE_CALL(Ibarrier, all_ranks_of(0).making_request(1))
TEAMTUNE_CALL(Barrier_init, all_ranks_of(0).making_request(2))
TEAMTUNE_COUNT(MPIX_Barrier_init, all_ranks_of(0).making_request(2))
TEAMTUNE_COLLECTIVE(Bcast, Ibcast, broadcast)
TEAMTUNE_COLLECTIVE(Reduce, Ireduce, reduce)
TEAMTUNE_COLLECTIVE(Allreduce, Iallreduce, reduction)
TEAMTUNE_COLLECTIVE(Scan, Iscan, prefix_sum)
TEAMTUNE_COLLECTIVE(Exscan, Iexscan, prefix_sum)
TEAMTUNE_COLLECTIVE(Reduce_scatter_block, Ireduce_scatter_block, reduction)
TEAMTUNE_COLLECTIVE(Reduce_scatter, Ireduce_scatter, reduce_scatter)
TEAMTUNE_COLLECTIVE(Allgather, Iallgather, all_to_all)
TEAMTUNE_COLLECTIVE(Allgatherv, Iallgatherv, allgatherv)
TEAMTUNE_COLLECTIVE(Alltoall, Ialltoall, all_to_all)
TEAMTUNE_COLLECTIVE(Alltoallv, Ialltoallv, alltoallv)
TEAMTUNE_COLLECTIVE(Alltoallw, Ialltoallw, alltoallw)
TEAMTUNE_COLLECTIVE(Gather, Igather, gather)
TEAMTUNE_COLLECTIVE(Gatherv, Igatherv, gatherv)
TEAMTUNE_COLLECTIVE(Scatter, Iscatter, scatter)
TEAMTUNE_COLLECTIVE(Scatterv, Iscatterv, scatterv)
TEAMTUNE_COLLECTIVE(Neighbor_allgather, Ineighbor_allgather, neighbours)
TEAMTUNE_COLLECTIVE(Neighbor_allgatherv, Ineighbor_allgatherv, neighbor_allgatherv)
TEAMTUNE_COLLECTIVE(Neighbor_alltoall, Ineighbor_alltoall, neighbours)
TEAMTUNE_COLLECTIVE(Neighbor_alltoallv, Ineighbor_alltoallv, neighbor_alltoallv)
TEAMTUNE_COLLECTIVE(Neighbor_alltoallw, Ineighbor_alltoallw, neighbor_alltoallv)

TEAMTUNE_CALL(Comm_dup, all_ranks_of(0))
TEAMTUNE_CALL(Comm_dup_with_info, all_ranks_of(0))
TEAMTUNE_CALL(Comm_idup, all_ranks_of(0).making_request(2))
TEAMTUNE_CALL(Comm_idup_with_info, all_ranks_of(0).making_request(3))
TEAMTUNE_CALL(Comm_split, all_ranks_of(0))
TEAMTUNE_CALL(Comm_split_type, all_ranks_of(0))
TEAMTUNE_CALL(Comm_create, all_ranks_of(0))
TEAMTUNE_CALL(Comm_create_group, all_ranks)
TEAMTUNE_CALL(Comm_create_from_group, all_ranks)
TEAMTUNE_CALL(Comm_set_info, no_data)
TEAMTUNE_CALL(Comm_free, freeing)
TEAMTUNE_CALL(Intercomm_create, all_ranks_of(0))
TEAMTUNE_CALL(Intercomm_create_from_groups, all_ranks)
TEAMTUNE_CALL(Intercomm_merge, all_ranks_of(0))
TEAMTUNE_CALL(Cart_create, all_ranks_of(0))
TEAMTUNE_CALL(Cart_sub, all_ranks_of(0))
TEAMTUNE_CALL(Graph_create, all_ranks_of(0))
TEAMTUNE_CALL(Dist_graph_create, all_ranks_of(0))
TEAMTUNE_CALL(Dist_graph_create_adjacent, all_ranks_of(0))
TEAMTUNE_CALL(Comm_spawn, no_data)
TEAMTUNE_CALL(Comm_spawn_multiple, no_data)
TEAMTUNE_CALL(Comm_accept, no_data)
TEAMTUNE_CALL(Comm_connect, no_data)
TEAMTUNE_CALL(Comm_join, no_data)
TEAMTUNE_CALL(Comm_disconnect, freeing)

TEAMTUNE_SIZED(Win_create, all_ranks_of(4))
TEAMTUNE_SIZED(Win_allocate, all_ranks_of(3))
TEAMTUNE_SIZED(Win_allocate_shared, all_ranks_of(3))
TEAMTUNE_CALL(Win_create_dynamic, all_ranks_of(1))
TEAMTUNE_CALL(Win_free, all_ranks)
TEAMTUNE_CALL(Win_fence, all_ranks)
TEAMTUNE_CALL(Win_attach, no_data)
TEAMTUNE_CALL(Win_detach, no_data)
TEAMTUNE_CALL(Win_set_info, no_data)
TEAMTUNE_CALL(Win_start, no_data)
TEAMTUNE_CALL(Win_complete, no_data)
TEAMTUNE_CALL(Win_post, no_data)
TEAMTUNE_CALL(Win_wait, no_data)
TEAMTUNE_CALL(Win_test, no_data)
TEAMTUNE_CALL(Win_lock, no_data)
TEAMTUNE_CALL(Win_lock_all, no_data)
TEAMTUNE_CALL(Win_unlock, no_data)
TEAMTUNE_CALL(Win_unlock_all, no_data)
TEAMTUNE_CALL(Win_flush, no_data)
TEAMTUNE_CALL(Win_flush_all, no_data)
TEAMTUNE_CALL(Win_flush_local, no_data)
TEAMTUNE_CALL(Win_flush_local_all, no_data)
TEAMTUNE_CALL(Win_sync, no_data)
TEAMTUNE_TRANSFER(Put, Rput, data_at(1), 8)
TEAMTUNE_TRANSFER(Get, Rget, data_at(1), 8)
TEAMTUNE_TRANSFER(Accumulate, Raccumulate, data_at(1), 9)
TEAMTUNE_TRANSFER(Get_accumulate, Rget_accumulate, data_at(4), 12)
TEAMTUNE_CALL(Fetch_and_op, no_data)
TEAMTUNE_CALL(Compare_and_swap, no_data)

TEAMTUNE_CALL(File_open, all_ranks_of(0))
TEAMTUNE_CALL(File_close, no_data)
TEAMTUNE_CALL(File_delete, no_data)
TEAMTUNE_CALL(File_sync, no_data)
TEAMTUNE_CALL(File_get_size, no_data)
TEAMTUNE_CALL(File_set_size, no_data)
TEAMTUNE_CALL(File_preallocate, no_data)
TEAMTUNE_CALL(File_set_view, no_data)
TEAMTUNE_CALL(File_set_info, no_data)
TEAMTUNE_CALL(File_set_atomicity, no_data)
TEAMTUNE_CALL(File_seek, no_data)
TEAMTUNE_CALL(File_seek_shared, no_data)
TEAMTUNE_CALL(File_get_position_shared, no_data)

#define TEAMTUNE_FILE_ACCESS(verb)                                              \
  TEAMTUNE_TRANSFER(File_##verb, File_i##verb, data_at(2), 4)                   \
  TEAMTUNE_TRANSFER(File_##verb##_all, File_i##verb##_all, data_at(2), 4)       \
  TEAMTUNE_TRANSFER(File_##verb##_shared, File_i##verb##_shared, data_at(2), 4) \
  TEAMTUNE_TRANSFER(File_##verb##_at, File_i##verb##_at, data_at(3), 5)         \
  TEAMTUNE_TRANSFER(File_##verb##_at_all, File_i##verb##_at_all, data_at(3), 5) \
  TEAMTUNE_SIZED(File_##verb##_ordered, data_at(2))                             \
  TEAMTUNE_SIZED(File_##verb##_all_begin, data_at(2))                           \
  TEAMTUNE_SIZED(File_##verb##_at_all_begin, data_at(3))                        \
  TEAMTUNE_SIZED(File_##verb##_ordered_begin, data_at(2))                       \
  TEAMTUNE_CALL(File_##verb##_all_end, no_data)                                 \
  TEAMTUNE_CALL(File_##verb##_at_all_end, no_data)                              \
  TEAMTUNE_CALL(File_##verb##_ordered_end, no_data)

TEAMTUNE_FILE_ACCESS(read)
TEAMTUNE_FILE_ACCESS(write)

TEAMTUNE_SIZED(Pack, data_at(1))
TEAMTUNE_SIZED(Unpack, data_at(4))
TEAMTUNE_SIZED(Pack_external, data_at(2))
TEAMTUNE_SIZED(Unpack_external, data_at(5))
TEAMTUNE_SIZED(Reduce_local, data_at(2))
TEAMTUNE_CALL(Type_commit, no_data)
TEAMTUNE_CALL(Type_free, freeing)
TEAMTUNE_CALL(Alloc_mem, no_data)
TEAMTUNE_CALL(Free_mem, no_data)

}  // namespace teamtune::tool
