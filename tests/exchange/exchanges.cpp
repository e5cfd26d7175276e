// Exchange sites in a program that checks every step itself: exchanges MODE STEPS [DEFAULT_VARIANT].
// Only the modes with Views start Kokkos.

#include <cstdio>
#include <cstdlib>
#include <numeric>
#include <set>
#include <sstream>
#include <teamtune/apply_mpi.hpp>
#include <teamtune/exchange_site.hpp>
#include <teamtune/parallel.hpp>

using teamtune::Exchange;
using teamtune::incoming;
using teamtune::outgoing;

namespace {

int send_inits = 0;
bool spoils_persistent_sends = false;
bool crashes_on_test = false;
// A persistent send or a blocking allreduce of so many elements loses the last, and so does such a maximum.
int spoilt_count = -1;
bool spoils_maximum = false;
int checks = 0;

struct Run {
  int rank = 0;
  int ranks = 0;
  int steps = 0;
  std::string default_variant;
  int wrong = 0;
  std::set<std::string> variants{};

  int left() const { return (rank + ranks - 1) % ranks; }
  int right() const { return (rank + 1) % ranks; }
  void note(const teamtune::ExchangeSite& site, bool is_right) {
    variants.emplace(site.variant());
    wrong += is_right ? 0 : 1;
  }
};

std::vector<double> data_of(int rank, int step, int count) {
  std::vector<double> data(count);
  std::iota(data.begin(), data.end(), (1000 * rank) + step);
  return data;
}

// What rank 0 sends grows twice, which no third rank can see, and the last rank moves its buffers once.
void ring(Run& run, int spare) {
  int step = 0;
  const auto count_from = [&](int rank) { return rank == 0 ? 8 << (5 * (3 * step / run.steps)) : 8; };
  std::vector<double> out;
  std::vector<double> in;
  std::vector<double> moved_from;
  int packs = 0;
  const auto describe = [&] {
    return Exchange()
        .before([&] { ++packs; })
        .step({teamtune::send(outgoing(out.data(), out.size()), run.right()),
               teamtune::receive(incoming(in.data(), in.size()), run.left())});
  };
  teamtune::ExchangeSite site("ring", MPI_COMM_WORLD, describe, run.default_variant);
  for (; step < run.steps; ++step) {
    if (run.rank == run.ranks - 1 && step == 5) moved_from = std::move(out);
    const std::vector<double> sent = data_of(run.rank, step, count_from(run.rank));
    out.assign(sent.begin(), sent.end());
    in.assign(count_from(run.left()) + spare, -1);
    site.start();
    site.finish();
    std::vector<double> expected = data_of(run.left(), step, count_from(run.left()));
    expected.resize(in.size(), -1);
    run.note(site, in == expected && out == sent && packs == step + 1);
  }
}

void swapping(Run& run) {
  std::array<std::array<int, 2>, 2> pairs{};
  int step = 0;
  const auto describe = [&] {
    auto& pair = pairs.at(step % 2);
    return teamtune::send_receive(outgoing(&pair.front(), 1), run.right(), incoming(&pair.back(), 1), run.left());
  };
  teamtune::ExchangeSite site("swapping", MPI_COMM_WORLD, describe, run.default_variant);
  for (; step < run.steps; ++step) {
    pairs.at(step % 2) = {run.rank + step, -1};
    site.run();
    run.note(site, pairs.at(step % 2).back() == run.left() + step);
  }
}

// In place, so that one run too many would show. One rank moves its buffer.
void sum(Run& run, bool is_bare) {
  std::array<double, 2> places{};
  double* value = &places.front();
  const auto describe = [&] {
    return is_bare ? TEAMTUNE_COLLECTIVE(MPI_Allreduce, MPI_Iallreduce, MPI_IN_PLACE, value, 1, MPI_DOUBLE, MPI_SUM)
                   : TEAMTUNE_COLLECTIVE(MPI_Allreduce, MPI_Iallreduce, MPI_IN_PLACE, incoming(value, 1), 1, MPI_DOUBLE,
                                         MPI_SUM);
  };
  teamtune::ExchangeSite site("sum", MPI_COMM_WORLD, describe, run.default_variant);
  for (int step = 0; step < run.steps; ++step) {
    if (run.rank == run.ranks - 1 && step == 10) value = &places.back();
    *value = step;
    site.run();
    run.note(site, *value == step * run.ranks);
  }
}

void stages(Run& run, const std::string& call, const std::function<int(int)>& count_at) {
  int step = 0;
  std::vector<double> out;
  std::vector<double> in;
  const auto takes_maximum = [&] { return call == "maximum" && step >= 20; };
  const auto describe = [&]() -> Exchange {
    const int count = count_at(step);
    const auto from = outgoing(out.data(), out.size());
    const auto to = incoming(in.data(), in.size());
    if (call == "shift") return teamtune::send_receive(from, run.right(), to, run.left());
    if (call == "scan") return TEAMTUNE_COLLECTIVE(MPI_Scan, MPI_Iscan, from, to, count, MPI_DOUBLE, MPI_SUM);
    return TEAMTUNE_COLLECTIVE(MPI_Allreduce, MPI_Iallreduce, from, to, count, MPI_DOUBLE,
                               takes_maximum() ? MPI_MAX : MPI_SUM);
  };
  teamtune::ExchangeSite site("stages", MPI_COMM_WORLD, describe, run.default_variant);
  for (; step < run.steps; ++step) {
    out.assign(count_at(step), step + 1);
    in.assign(count_at(step), -1);
    site.run();
    const int terms = call == "shift" || takes_maximum() ? 1 : call == "scan" ? run.rank + 1 : run.ranks;
    run.note(site, in == std::vector<double>(in.size(), terms * (step + 1)));
  }
}

// As in "shift:4,8": twenty steps of each count, so that it changes where the ranks would not ask the table. Without
// counts, each step has another.
void stages(Run& run, const std::string& mode) {
  std::vector<int> counts;
  std::istringstream list(mode.substr(mode.find(':') + 1));
  for (std::string count; std::getline(list, count, ',');) counts.push_back(std::stoi(count));
  stages(run, mode.substr(0, mode.find(':')),
         [&](int step) { return counts.empty() ? step + 1 : counts.at(step / 20 % counts.size()); });
  if (run.rank == 0) std::fprintf(stderr, "checks=%d\n", checks);
}

struct AddOne {
  Kokkos::View<int*> values;

  KOKKOS_FUNCTION void operator()(int i) const { values(i) += 1; }
};

// STEPS is the size that it asks about.
void by_hand(Run& run) {
  run.variants.insert(teamtune::mpi_variant(MPI_COMM_WORLD, "stages", {{"bytes", run.steps}}));
  const teamtune::Table empty;
  run.wrong += teamtune::mpi_variant(MPI_COMM_WORLD, "stages", {{"bytes", run.steps}}, &empty) == "blocking" ? 0 : 1;
}

// The site outlives Kokkos, as one that is a member of a long-lived object may.
void with_kernel(Run& run) {
  std::optional<teamtune::ExchangeSite> site;
  const Kokkos::ScopeGuard kokkos;
  const Kokkos::View<int*> out("out", 100);
  const Kokkos::View<int*> in("in", 100);
  site.emplace(
      "views", MPI_COMM_WORLD,
      [&] { return teamtune::send_receive(outgoing(out), run.right(), incoming(in), run.left()); },
      run.default_variant);
  for (int step = 0; step < run.steps; ++step) {
    teamtune::parallel_for("add_one", Kokkos::RangePolicy<>(0, 100), AddOne{out}, teamtune::writes(out));
    Kokkos::fence();
    site->run();
    run.note(*site, Kokkos::create_mirror_view_and_copy(Kokkos::HostSpace(), in)(99) == step + 1);
  }
}

// MPI reads or leaves alone some of each incoming View: in place, from no rank, and after a short send. The program
// fills the last meanwhile, and another message arrives where none does.
void partly_written(Run& run) {
  const Kokkos::ScopeGuard kokkos;
  const Kokkos::View<int*> values("values", 5);
  const auto part = [&](int first, int last) { return Kokkos::subview(values, std::make_pair(first, last)); };
  const auto describe = [&] {
    return Exchange()
        .step({teamtune::receive(incoming(part(1, 2)), MPI_PROC_NULL),
               teamtune::send_receive(outgoing(part(2, 3)), run.right(), incoming(part(3, 5)), run.left()),
               teamtune::receive(incoming(part(3, 4)), MPI_PROC_NULL)})
        .step({TEAMTUNE_COLLECTIVE(MPI_Allreduce, MPI_Iallreduce, MPI_IN_PLACE, incoming(part(0, 1)), 1, MPI_INT,
                                   MPI_SUM)});
  };
  teamtune::ExchangeSite site("partly_written", MPI_COMM_WORLD, describe, run.default_variant);
  for (int step = 1; step <= run.steps; ++step) {
    const int ours = step + run.rank;
    Kokkos::deep_copy(values, ours);
    site.start();
    Kokkos::deep_copy(part(4, 5), -step);
    site.finish();
    const auto host = Kokkos::create_mirror_view_and_copy(Kokkos::HostSpace(), values);
    const int sum = (step * run.ranks) + (run.ranks * (run.ranks - 1) / 2);
    run.note(site, std::vector(host.data(), host.data() + 5) == std::vector{sum, ours, ours, step + run.left(), -step});
  }
}

}  // namespace

// The profiling interface stands in for a library with faults.
extern "C" int MPI_Send_init(const void* buf, int count, MPI_Datatype datatype, int dest, int tag, MPI_Comm comm,
                             MPI_Request* request) {
  ++send_inits;
  return PMPI_Send_init(buf, spoils_persistent_sends || count == spoilt_count ? count - 1 : count, datatype, dest, tag,
                        comm, request);
}

extern "C" int MPI_Allreduce(const void* sendbuf, void* recvbuf, int count, MPI_Datatype datatype, MPI_Op op,
                             MPI_Comm comm) {
  const bool is_spoilt = sendbuf != MPI_IN_PLACE && (count == spoilt_count || (spoils_maximum && op == MPI_MAX));
  return PMPI_Allreduce(sendbuf, recvbuf, is_spoilt ? count - 1 : count, datatype, op, comm);
}

extern "C" int MPI_Scan(const void* sendbuf, void* recvbuf, int count, MPI_Datatype datatype, MPI_Op op,
                        MPI_Comm comm) {
  return PMPI_Scan(sendbuf, recvbuf, count == spoilt_count ? count - 1 : count, datatype, op, comm);
}

// A site makes one, and each check two.
extern "C" int MPI_Comm_dup(MPI_Comm comm, MPI_Comm* newcomm) {
  static int duplicates = 0;
  checks = duplicates++ / 2;
  return PMPI_Comm_dup(comm, newcomm);
}

extern "C" int MPI_Test(MPI_Request* request, int* flag, MPI_Status* status) {
  if (crashes_on_test) std::abort();
  return PMPI_Test(request, flag, status);
}

int main(int argc, char** argv) {
  MPI_Init(&argc, &argv);
  const std::vector<std::string> arguments(argv, argv + argc);
  Run run;
  run.steps = std::stoi(arguments.at(2));
  run.default_variant = argc > 3 ? arguments.at(3) : "nonblocking_wait";
  MPI_Comm_rank(MPI_COMM_WORLD, &run.rank);
  MPI_Comm_size(MPI_COMM_WORLD, &run.ranks);
  const std::string& mode = arguments.at(1);
  spoils_persistent_sends = mode == "faulty";
  crashes_on_test = mode == "faulty" && run.rank == 1;
  const char* spoilt = std::getenv("SPOILT");
  spoils_maximum = spoilt != nullptr && std::string(spoilt) == "maximum";
  if (spoilt != nullptr && !spoils_maximum) spoilt_count = std::stoi(spoilt);
  try {
    if (mode.find(':') != std::string::npos) stages(run, mode);
    if (mode == "by_hand") by_hand(run);
    if (mode == "ring" || mode == "short") ring(run, mode == "short" ? 4 : 0);
    if (mode == "swapping" || mode == "faulty") swapping(run);
    if (mode == "sum" || mode == "bare") sum(run, mode == "bare");
    if (mode == "kernel") with_kernel(run);
    if (mode == "partly_written") partly_written(run);
    MPI_Allreduce(MPI_IN_PLACE, &run.wrong, 1, MPI_INT, MPI_SUM, MPI_COMM_WORLD);
    std::string names;
    for (const std::string& name : run.variants) names += name + ' ';
    if (run.rank == 0) std::printf("%swrong=%d send_inits=%d\n", names.c_str(), run.wrong, send_inits);
  } catch (const teamtune::InputError& error) {
    std::printf("refused: %s\n", error.what());
  }
  MPI_Finalize();
}
