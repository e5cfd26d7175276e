#include "mpi/exchange/bound_exchange.hpp"

#include <algorithm>
#include <array>
#include <span>

#include "mpi/exchange/pace.hpp"
#include "platform/runtime.hpp"

namespace teamtune {
namespace {

class Info {
 public:
  Info() { check_mpi(MPI_Info_create(&handle)); }
  explicit Info(MPI_Comm comm) { check_mpi(MPI_Comm_get_info(comm, &handle)); }
  Info(const Info&) = delete;
  Info& operator=(const Info&) = delete;
  ~Info() { MPI_Info_free(&handle); }

  MPI_Info handle = MPI_INFO_NULL;
};

MPI_Comm duplicate(MPI_Comm original, bool strict, const Overrides& algorithm) {
  const Info info;
  if (strict) check_mpi(MPI_Info_set(info.handle, strict_hint, "true"));
  const Overrides::Scope chosen(algorithm);
  MPI_Comm comm = MPI_COMM_NULL;
  check_mpi(MPI_Comm_dup_with_info(original, info.handle, &comm));
  check_mpi(MPI_Comm_set_errhandler(comm, MPI_ERRORS_RETURN));
  return comm;
}

}  // namespace

BoundExchange::BoundExchange(detail::ExchangeParts parts, const Settings& config, const std::string& collective)
    : parts_(std::move(parts)),
      variant_(variant_of(config)),
      algorithm_({.name = collective, .is_blocking = variant_.is_blocking()}, config),
      comm_(duplicate(parts_.comm, variant_.strict, algorithm())),
      steps_(parts_.steps, variant_, comm_.get(), partitions_in(config)) {
  algorithm_.require_heeded([this] { return try_collectives(); });
  if (!variant_.is_blocking() || parts_.before || parts_.after ||
      std::ranges::any_of(steps_, &detail::Requests::is_staged))
    return;
  for (const auto& step : parts_.steps)
    std::ranges::transform(step, std::back_inserter(plain_calls_), &Operation::blocking);
}

// Returns the first of MPI's codes that is not success. A persistent call chooses as a nonblocking one does.
int BoundExchange::try_collectives() const {
  int code = MPI_SUCCESS;
  detail::any_operation(parts_.steps, [&](const Operation& operation) {
    if (!operation.is_collective) return false;
    MPI_Request request = MPI_REQUEST_NULL;
    code = variant_.is_blocking() ? operation.blocking(comm_.get())
                                  : operation.requests.front().nonblocking(comm_.get(), &request);
    if (code == MPI_SUCCESS) code = MPI_Wait(&request, MPI_STATUS_IGNORE);
    return code != MPI_SUCCESS;
  });
  return code;
}

void BoundExchange::free() {
  for (detail::Requests& step : steps_) step.free();
}

void BoundExchange::run(const Overlap& overlap) {
  if (parts_.before) {
    parts_.before();
    fence();
  }
  steps_.start();
  if (overlap && !parts_.steps.empty()) overlap([&] { steps_.poke(); });
  steps_.finish();
  if (parts_.after) parts_.after();
  if (parts_.after || overlap) fence();
}

void BoundExchange::repeat(std::int64_t repeats, const Overlap& overlap) {
  if (overlap || plain_calls_.empty()) {
    for (; repeats > 0; --repeats) run(overlap);
    return;
  }
  const std::span calls(plain_calls_);
  for (MPI_Comm comm = comm_.get(); repeats > 0; --repeats) {
    for (const auto& call : calls) check_mpi(call(comm));
  }
}

BoundExchange::StageSeconds BoundExchange::run_stages() {
  StageSeconds seconds;
  Stopwatch watch;
  for (detail::Requests& step : steps_) {
    step.start();
    seconds.start += watch.lap();
    step.complete();
    seconds.completion += watch.lap();
  }
  return seconds;
}

bool BoundExchange::kept_strict_hint() const {
  std::array<char, 8> value{};
  int found = 0;
  check_mpi(MPI_Info_get(Info(comm_.get()).handle, strict_hint, value.size() - 1, value.data(), &found));
  return found != 0 && std::string_view(value.data()) == "true";
}

}  // namespace teamtune
