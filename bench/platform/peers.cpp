#include <teamtune/detail/peers.hpp>
#include <teamtune/errors.hpp>

namespace teamtune::detail {

void Peers::broadcast(std::string& text, int root) const {
  auto length = static_cast<int>(text.size());
  broadcast_bytes(&length, sizeof length, root);
  text.resize(length);
  broadcast_bytes(text.data(), length, root);
}

std::string Peers::first_text(std::string text) const {
  const int from_the_end = largest(text.empty() ? 0 : size() - rank());
  if (from_the_end > 0) broadcast(text, size() - from_the_end);
  return text;
}

void Peers::together(const std::function<void()>& step) const {
  std::string failure;
  try {
    step();
  } catch (const Skip& error) {
    failure = std::string("S") + error.what();
  } catch (const InputError& error) {
    failure = std::string("I") + error.what();
  } catch (const std::exception& error) {
    failure = std::string("R") + error.what();
  }
  failure = first_text(failure);
  if (failure.starts_with('S')) throw Skip(failure.substr(1));
  if (failure.starts_with('I')) throw InputError(failure.substr(1));
  if (failure.starts_with('R')) throw RunError(failure.substr(1));
}

}  // namespace teamtune::detail
