#include "kinds/exchange/bound_exchange.hpp"

#include <array>

#include "kinds/exchange/pace.hpp"
#include "platform/runtime.hpp"

namespace teamtune {
namespace {

constexpr const char* strict_hint = "mpi_assert_strict_persistent_collective_ordering";

class Info {
 public:
  Info() { check_mpi(MPI_Info_create(&handle)); }
  explicit Info(MPI_Comm comm) { check_mpi(MPI_Comm_get_info(comm, &handle)); }
  Info(const Info&) = delete;
  Info& operator=(const Info&) = delete;
  ~Info() { MPI_Info_free(&handle); }

  MPI_Info handle = MPI_INFO_NULL;
};

MPI_Comm duplicate_world(bool strict) {
  const Info info;
  if (strict) check_mpi(MPI_Info_set(info.handle, strict_hint, "true"));
  MPI_Comm comm = MPI_COMM_NULL;
  check_mpi(MPI_Comm_dup_with_info(MPI_COMM_WORLD, info.handle, &comm));
  return comm;
}

}  // namespace

BoundExchange::Step::Step(const std::vector<Operation>& operations, const Variant& variant, MPI_Comm comm,
                          int partitions)
    : requests(operations, variant, comm, partitions) {
  for (const Operation& operation : operations) {
    for (const Message& message : operation.messages) {
      if (message.stage) (message.is_outgoing ? to_host : to_device).push_back(message.stage);
    }
  }
}

BoundExchange::BoundExchange(detail::ExchangeParts parts, const Settings& config, const std::string& collective)
    : parts_(std::move(parts)), variant_(variant_of(config)), comm_(duplicate_world(variant_.strict)) {
  if (const std::string name = config.text_or("algorithm", "auto"); name != "auto") {
    const std::string variable = algorithm_variable(collective, variant_.is_blocking());
    algorithm_number_ = algorithm_number(variable, name).value_or(0);
    algorithm_.emplace(variable);
  }
  const auto partitions = static_cast<int>(std::min(config.number_or("partitions", 1), 1e9));
  for (const auto& operations : parts_.steps) steps_.emplace_back(operations, variant_, comm_.get(), partitions);
}

BoundExchange::Selected::Selected(const BoundExchange& exchange) : exchange_(exchange) {
  if (!exchange.algorithm_) return;
  earlier_ = exchange.algorithm_->read();
  exchange.algorithm_->write(exchange.algorithm_number_);
}

BoundExchange::Selected::~Selected() {
  if (exchange_.algorithm_) exchange_.algorithm_->write(earlier_);
}

void BoundExchange::initialize() {
  for (Step& step : steps_) step.requests.initialize();
}

void BoundExchange::free() {
  for (Step& step : steps_) step.requests.free();
}

void BoundExchange::run(const Overlap& overlap) {
  if (parts_.before) {
    parts_.before();
    fence();
  }
  for (Step& step : steps_) {
    for (const auto& copy : step.to_host) copy();
    step.requests.start();
    if (overlap && &step == &steps_.front()) overlap([&] { step.requests.poke(); });
    step.requests.complete();
    for (const auto& copy : step.to_device) copy();
  }
  if (parts_.after) parts_.after();
  if (parts_.after || overlap) fence();
}

BoundExchange::StageSeconds BoundExchange::run_stages() {
  StageSeconds seconds;
  Stopwatch watch;
  for (Step& step : steps_) {
    step.requests.start();
    seconds.start += watch.lap();
    step.requests.complete();
    seconds.completion += watch.lap();
  }
  return seconds;
}

bool BoundExchange::kept_strict_hint() const {
  std::array<char, 8> value{};
  int found = 0;
#if MPI_VERSION >= 4
  int length = value.size();
  check_mpi(MPI_Info_get_string(Info(comm_.get()).handle, strict_hint, &length, value.data(), &found));
#endif
  return found != 0 && std::string_view(value.data()) == "true";
}

}  // namespace teamtune
