// Latency and bandwidth between the first rank and the last, which are on different nodes if any two are.

#include <algorithm>

#include "mpi/messages.hpp"

namespace teamtune::kernels {

/// The time is half a round trip.
void pingpong(MpiProblem& problem) {
  const std::int64_t bytes = problem.size("bytes");
  const int last = problem.ranks() - 1;
  const int peer = last - problem.rank();
  const Bytes out("teamtune::pingpong::out", bytes);
  const Bytes in("teamtune::pingpong::in", bytes);

  Exchange exchange;
  if (problem.rank() == 0) exchange.step({send(out.outgoing(), peer)}).step({receive(in.incoming(), peer)});
  if (problem.rank() == last) exchange.step({receive(in.incoming(), peer)}).step({send(out.outgoing(), peer)});
  if (problem.rank() == 0 || problem.rank() == last) {
    problem.source(out.view(), DataOf{problem.rank()});
    problem.expect(in.view(), DataOf{peer});
  }
  problem.moves_bytes(bytes);
  problem.tune(exchange.counts_as(2));
}

TEAMTUNE_MESSAGE_WORKLOAD(pingpong)
    .describe("latency: half a round trip between two ranks")
    .needs_ranks(2)
    .memory(message_buffers(2));

/// A window of messages one way, each from and to memory of its own, then a short reply. The time is per message.
void bandwidth(MpiProblem& problem) {
  const std::int64_t bytes = problem.size("bytes");
  const auto window = static_cast<int>(problem.size("window"));
  const int last = problem.ranks() - 1;
  const Bytes data("teamtune::bandwidth::data", bytes * window);
  const Bytes reply("teamtune::bandwidth::reply", 4);

  std::vector<Operation> messages;
  for (int k = 0; k < window; ++k) {
    const Bytes message = data.part(k * bytes, bytes);
    messages.push_back(problem.rank() == 0 ? send(message.outgoing(), last, k) : receive(message.incoming(), 0, k));
  }
  Exchange exchange;
  if (problem.rank() == 0) {
    exchange.step(messages).step({receive(reply.incoming(), last)});
    problem.source(data.view(), DataOf{0});
    problem.expect(reply.view(), DataOf{last});
  } else if (problem.rank() == last) {
    exchange.step(messages).step({send(reply.outgoing(), 0)});
    problem.source(reply.view(), DataOf{last});
    problem.expect(data.view(), DataOf{0});
  }
  problem.moves_bytes(bytes);
  problem.tune(exchange.counts_as(window));
}

TEAMTUNE_MESSAGE_WORKLOAD(bandwidth)
    .describe("bandwidth: a window of messages between two ranks")
    .optional_sizes("window")
    .needs_ranks(2)
    .derive([](Settings& problem) {
      require_message_size(problem);
      // 64 messages, or as many as make 64 MiB.
      const double window =
          problem.number_or("window", std::clamp(std::floor(0x1p26 / problem.at("bytes").number()), 4.0, 64.0));
      if (window > 4096) throw InputError("axis window: the limit is 4096 messages");
      problem.set("window", window);
    })
    .memory([](const Settings& problem) { return problem.at("bytes").number() * problem.at("window").number(); });

}  // namespace teamtune::kernels
