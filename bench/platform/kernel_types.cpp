#include "platform/kernel_types.hpp"

#include <fmt/format.h>

#include <map>
#include <mutex>

namespace teamtune {
namespace {

std::string spelt(std::uint64_t hash) { return fmt::format("k{:016x}", hash); }

}  // namespace

const KernelIdentity& identity_of(const detail::KernelType& kernel) {
  // Never destroyed, since a static destructor may reach a site.
  static auto& mutex = *new std::mutex;
  static auto& identities = *new std::map<const detail::KnownKernel*, KernelIdentity>;
  const std::scoped_lock lock(mutex);
  const auto [item, is_new] = identities.try_emplace(kernel.known);
  if (is_new) item->second = {.name = spelt(name_of(*kernel.known)), .family = spelt(family_of(*kernel.known))};
  return item->second;
}

std::size_t count_like(const detail::KernelType& kernel) {
  std::size_t count = 0;
  for (std::size_t list = 0; list < detail::kernel_list_count; ++list) {
    for (const auto* other = detail::first_in_list(list); other != nullptr; other = other->next)
      count += other->bytes == kernel.known->bytes ? 1 : 0;
  }
  return count;
}

std::optional<std::uint64_t> identity_hash(const std::string& text) {
  const std::uint64_t hash = text.empty() ? 0 : std::strtoull(text.c_str() + 1, nullptr, 16);
  return spelt(hash) == text ? std::optional(hash) : std::nullopt;
}

}  // namespace teamtune
