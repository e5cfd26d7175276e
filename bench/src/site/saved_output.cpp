#include "site/saved_output.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <teamtune/errors.hpp>
#include <teamtune/text.hpp>

#include "platform/host.hpp"
#include "platform/runtime.hpp"

namespace teamtune {
namespace {

// A stretch of numbers in any memory, to work on in the host's.
template <class Number>
struct Stretch {
  Stretch(const Memory& whole, std::size_t first, std::size_t most)
      : numbers(std::min(most, (whole.bytes / sizeof(Number)) - first)),
        home{.data = static_cast<Number*>(whole.data) + first,
             .bytes = numbers.size() * sizeof(Number),
             .on_device = whole.on_device} {
    copy_memory({.data = numbers.data(), .bytes = home.bytes}, home);
  }

  void write_back() { copy_memory(home, {.data = numbers.data(), .bytes = home.bytes}); }

  std::vector<Number> numbers;
  Memory home;
};

template <class Use>
auto with_number_type(Element element, const Use& use) {
  return element == Element::float32 ? use(float{}) : use(double{});
}

// Sets each number of `target` to what `change` makes of it and of the one in `other`.
template <class Change>
void change_numbers(Element element, const Memory& target, const Memory& other, const Change& change) {
  with_number_type(element, [&]<class Number>(Number /*type*/) {
    constexpr std::size_t length = 1U << 20U;
    for (std::size_t first = 0; first < target.bytes / sizeof(Number); first += length) {
      Stretch<Number> ours(target, first, length);
      std::ranges::transform(ours.numbers, Stretch<Number>(other, first, length).numbers, ours.numbers.begin(), change);
      ours.write_back();
    }
  });
}

// Finite and of a like size, since the kernel may turn out to read it.
constexpr auto spoilt = [](auto number) { return number + (number / 2) + (number < 0 ? -1 : 1); };

}  // namespace

SavedOutput::SavedOutput(detail::SiteOutput output, bool beside)
    : output_(std::move(output)),
      start_(allocate_buffer(output_.memory.bytes, beside && output_.memory.on_device)),
      reference_(allocate_buffer(output_.memory.bytes, start_.memory.on_device)) {
  if (start_.memory.on_device != output_.memory.on_device) staging_ = allocate_buffer(output_.memory.bytes, false);
  copy_memory(start_.memory, output_.memory);
}

Memory SavedOutput::comparable() const {
  if (staging_.owner == nullptr) return output_.memory;
  copy_memory(staging_.memory, output_.memory);
  return staging_.memory;
}

std::string SavedOutput::mismatch(const Allowance& allowance) const {
  return find_mismatch(output_.label, comparable(), reference_.memory, output_.element, allowance);
}

bool SavedOutput::start_passes(const Allowance& allowance) const {
  return find_mismatch({}, start_.memory, reference_.memory, output_.element, allowance).empty();
}

double SavedOutput::largest_difference() const {
  return teamtune::largest_difference(comparable(), reference_.memory, output_.element);
}

// Not the largest, since huge values, as a penalty method leaves, would excuse errors in all the rest.
double SavedOutput::typical_magnitude() const {
  std::vector<double> sizes;
  with_number_type(output_.element, [&]<class Number>(Number /*type*/) {
    constexpr std::size_t stretches = 128;
    constexpr std::size_t length = 256;
    const std::size_t count = output_.memory.bytes / sizeof(Number);
    for (std::size_t first = 0; first < count; first += std::max(length, count / stretches)) {
      const Stretch<Number> stretch(reference_.memory, first, length);
      for (const Number number : stretch.numbers) {
        if (std::isnormal(number)) sizes.push_back(std::abs(number));
      }
    }
  });
  if (sizes.empty()) return 0;
  const auto middle = sizes.begin() + (std::ssize(sizes) / 2);
  std::ranges::nth_element(sizes, middle);
  return *middle;
}

void SavedOutput::spoil() const {
  change_numbers(output_.element, output_.memory, start_.memory,
                 [](auto /*now*/, auto start) { return spoilt(start); });
}

void SavedOutput::spoil_start_where_overwritten() const {
  change_numbers(output_.element, start_.memory, output_.memory,
                 [](auto start, auto now) { return now == start ? spoilt(start) : start; });
}

std::vector<SavedOutput> save_outputs(const detail::Site& site) {
  double device_bytes = 0;
  double host_bytes = 0;
  for (const detail::SiteOutput& output : site.outputs)
    (output.memory.on_device ? device_bytes : host_bytes) += static_cast<double>(output.memory.bytes);
  // Some memory is left for scratch, and for the other ranks.
  constexpr double usable_share = 0.8;
  const bool beside = device_bytes == 0 || 2 * device_bytes < usable_share * free_device_bytes();
  const double needed = (2 * host_bytes) + (beside ? 0 : 3 * device_bytes);
  if (const double free = available_host_bytes(); needed > usable_share * free) {
    throw Skip(fmt::format("saving what it writes {}takes {} of host memory, and {} is available",
                           beside ? "" : "does not fit on the GPU; it ", format_bytes(needed), format_bytes(free)));
  }
  std::vector<SavedOutput> saved;
  try {
    for (detail::SiteOutput output : site.outputs) {
      if (output.element == Element::opaque) output.element = site.struct_element;
      saved.emplace_back(std::move(output), beside);
    }
  } catch (const std::exception& error) {
    throw Skip(fmt::format("what it writes cannot be saved: {}", trim(error.what())));
  }
  return saved;
}

}  // namespace teamtune
