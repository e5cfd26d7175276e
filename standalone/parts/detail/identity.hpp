#pragma once

// Whether a winner was made for a kernel. Every source file with a kernel compiles this.

#include <cstdio>
#include <teamtune/detail/kernel_type.hpp>
#include <teamtune/detail/winner.hpp>

namespace teamtune::detail {

struct ExportedKernel {
  KernelType type;
  /// Read and written atomically.
  bool has_warned = false;
};

/// With `typeid` in the variable's own initialiser, nvcc crashes for the lambdas of static functions.
template <class Identity, std::size_t Bytes, bool IsInstrumented>
[[gnu::cold]] ExportedKernel make_exported_kernel() {
  return {{typeid(Identity), Bytes, __BASE_FILE__, IsInstrumented}};
}
template <class Identity, std::size_t Bytes, bool IsInstrumented>
inline ExportedKernel exported_kernel = make_exported_kernel<Identity, Bytes, IsInstrumented>();

/// Once for each kernel, and only from rank 0.
TEAMTUNE_RARE inline void warn_of_stale(ExportedKernel& kernel, const Winner& winner, const char* reason) {
  if (__atomic_exchange_n(&kernel.has_warned, true, __ATOMIC_RELAXED)) return;
  const char* const ranks[] = {"OMPI_COMM_WORLD_RANK", "PALS_RANKID", "PMIX_RANK", "PMI_ID", "PMI_RANK",
                               "SLURM_PROCID"};
  for (const char* variable : ranks) {
    if (const char* rank = std::getenv(variable); rank != nullptr && std::strcmp(rank, "0") != 0) return;
  }
  std::fputs("warning: teamtune: site '", stderr);
  for (const char* letter = winner.kernel.label; *letter != '\0'; ++letter)
    std::fputc(static_cast<unsigned char>(*letter) < ' ' ? '?' : *letter, stderr);
  std::fprintf(stderr, "' runs as it is written, since %s; tune it and export it again\n", reason);
}

struct Winners {
  const Winner* first;
  const Winner* last;
};

/// Those for a label, among all of an export. These are sorted by label, and start with those that have none.
TEAMTUNE_RARE inline Winners with_label(Winners all, const char* label) {
  const auto first_from = [&](int least_order) {
    const Winner* first = all.first;
    for (const Winner* last = all.last; first != last;) {
      const Winner* const middle = first + ((last - first) / 2);
      if (std::strcmp(middle->kernel.unlabelled == nullptr ? middle->kernel.label : "", label) < least_order) {
        first = middle + 1;
      } else {
        last = middle;
      }
    }
    return first;
  };
  return {first_from(0), first_from(1)};
}

inline const Winner* after_its_tree(const Winner* winner) {
  return winner + (winner->tree != nullptr ? winner->tree_size : 1);
}

/// Whether `why_stale` is sure to say the same of both. A kernel's winners stand together.
inline bool is_like(const TunedKernel& a, const TunedKernel& b) {
  return a.name == b.name && a.family == b.family && a.unlabelled == b.unlabelled;
}

/// Of a winner with the launch's label: null for one of another site, an empty text for one of this very kernel, and
/// else why it no longer applies.
TEAMTUNE_RARE inline const char* why_stale(const Winner& winner, const KernelType& type) {
  const KnownKernel& kernel = *type.known;
  const TunedKernel& tuned = winner.kernel;
  if (tuned.name != name_of(kernel)) {
    const bool is_elsewhere = tuned.unlabelled != nullptr && std::strstr(type.type.name(), tuned.unlabelled) == nullptr;
    return is_elsewhere || has_kernel(tuned.name, tuned.family)
               ? nullptr
               : "its entry was made for another kernel or policy, or with another compiler";
  }
  if (has_family(kernel, tuned.family)) return "";
  return "its entry may be for another kernel: its functor has changed, or the lambdas beside it have";
}

/// For a kernel that is like no winner's. It may be one that has changed since.
TEAMTUNE_RARE inline void notice_change(ExportedKernel& kernel, const char* label, Winners all) {
  if (__atomic_load_n(&kernel.has_warned, __ATOMIC_RELAXED) || kernel.type.known == nullptr) return;
  const auto [first, last] = with_label(all, label);
  for (const Winner* winner = first; winner != last; winner = after_its_tree(winner)) {
    if (winner != first && is_like(winner->kernel, winner[-1].kernel)) continue;
    const char* const reason = why_stale(*winner, kernel.type);
    if (reason != nullptr && *reason != '\0') warn_of_stale(kernel, *winner, reason);
  }
  __atomic_store_n(&kernel.has_warned, true, __ATOMIC_RELAXED);
}

}  // namespace teamtune::detail
