#include "launch/exchange/stand_ins.hpp"

#include <algorithm>
#include <cfenv>
#include <cstring>
#include <random>
#include <teamtune/errors.hpp>
#include <thread>

#include "launch/exchange/variant.hpp"
#include "platform/host.hpp"
#include "platform/raw_memory.hpp"

namespace teamtune {
namespace {

using detail::DryRun;
using detail::MessageMemory;

template <class Draw>
void fill_with_draws(std::string& bytes, const Draw& draw) {
  for (std::size_t at = 0; at < bytes.size(); at += sizeof(draw())) {
    const auto number = draw();
    std::memcpy(&bytes[at], &number, std::min(sizeof number, bytes.size() - at));
  }
}

void fill_stand_in(const MessageMemory& stand_in, std::mt19937_64& random) {
  std::string bytes(stand_in.values.bytes, '\0');
  // Small whole numbers, whose sums are exact in any order.
  const auto whole = [&] { return 1 + (random() % 1021); };
  // Doubles are what a reduction over structs is most likely to find in them.
  const bool has_doubles = stand_in.element == Element::float64 || stand_in.element == Element::opaque;
  if (stand_in.element == Element::float32) {
    fill_with_draws(bytes, [&] { return static_cast<float>(whole()); });
  } else if (has_doubles && bytes.size() >= sizeof(double)) {
    fill_with_draws(bytes, [&] { return static_cast<double>(whole()); });
    std::generate(bytes.end() - static_cast<std::ptrdiff_t>(bytes.size() % sizeof(double)), bytes.end(),
                  [&] { return static_cast<char>(random()); });
  } else {
    fill_with_draws(bytes, [&] { return random(); });
  }
  copy_memory(stand_in.values, {.data = bytes.data(), .bytes = bytes.size()});
}

std::size_t hash_of(const Memory& memory) {
  std::string bytes(memory.bytes, '\0');
  copy_memory({.data = bytes.data(), .bytes = bytes.size()}, memory);
  return std::hash<std::string>()(bytes);
}

// The system promises memory that it does not have, and kills whoever then touches it.
bool has_room_for(const std::vector<MessageMemory>& messages, int ranks) {
  double bytes = 0;
  for (const MessageMemory& message : messages)
    bytes += message.is_stand_in ? static_cast<double>(message.values.bytes) : 0;
  constexpr double trifle = 1 << 20;
  const int neighbours = std::clamp(static_cast<int>(std::thread::hardware_concurrency()), 1, ranks);
  // A message is filled and hashed through a copy.
  return bytes < trifle || 2 * bytes * neighbours < available_host_bytes();
}

// An application may trap an overflow, which our data can give in its reduction.
class NoTraps {
 public:
  NoTraps() { std::feholdexcept(&earlier_); }
  NoTraps(const NoTraps&) = delete;
  NoTraps& operator=(const NoTraps&) = delete;
  ~NoTraps() { std::fesetenv(&earlier_); }

 private:
  std::fenv_t earlier_{};
};

}  // namespace

StandIns::StandIns(const detail::AgreedExchange& exchange, DryRun& ranks) : ranks_(ranks) {
  bool fits = false;
  try {
    messages_ = ranks.describe();
    fits = has_room_for(messages_, exchange.ranks);
  } catch (const std::exception&) {
    fits = false;
  }
  if (ranks.any(!fits)) throw Skip("there is no memory for a second set of its messages");
  if (ranks.any(!std::ranges::all_of(messages_, &MessageMemory::is_stand_in)))
    throw Skip("only messages that its description makes with outgoing() and incoming() can be stood in for");
  const bool receives = ranks.any(!std::ranges::all_of(messages_, &MessageMemory::is_outgoing));
  if (!receives || ranks.any(exchange.has_bare_buffers))
    throw Skip("it has a bare pointer; give each buffer as outgoing() or incoming(), and counts as a std::vector");

  const DryRun::Run run = ranks.bind(detail::variants.at(exchange.default_variant), 1);
  for (int round = 0; round < checked_rounds; ++round) references_.push_back(received_in(round, run));
}

// Incoming messages are filled too: an operation in place reads them, and a short one leaves their ends alone.
std::vector<std::size_t> StandIns::received_in(int round, const DryRun::Run& run) const {
  const NoTraps no_traps;
  std::mt19937_64 random((checked_rounds * ranks_.rank()) + round);
  for (const MessageMemory& message : messages_) fill_stand_in(message, random);
  run([] {});
  std::vector<std::size_t> hashes(messages_.size());
  std::ranges::transform(messages_, hashes.begin(),
                         [](const MessageMemory& message) { return hash_of(message.values); });
  return hashes;
}

std::string StandIns::mismatch(const DryRun::Run& run) const {
  return first_fault_in_rounds(ranks_, [&](int round) {
    return received_in(round, run) == references_.at(round) ? "" : "it received other data than the default did";
  });
}

}  // namespace teamtune
