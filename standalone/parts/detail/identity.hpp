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

/// Null for a winner of another site, an empty text for one of this very kernel, and else why it no longer applies.
TEAMTUNE_RARE inline const char* why_stale(const Winner& winner, const char* label, const KernelType& type) {
  const KnownKernel& kernel = *type.known;
  const TunedKernel& tuned = winner.kernel;
  if (std::strcmp(tuned.unlabelled == nullptr ? tuned.label : "", label) != 0) return nullptr;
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
TEAMTUNE_RARE inline void notice_change(ExportedKernel& kernel, const char* label, const Winner* winners) {
  if (__atomic_load_n(&kernel.has_warned, __ATOMIC_RELAXED) || kernel.type.known == nullptr) return;
  for (const Winner* winner = winners; winner->kernel.label != nullptr; ++winner) {
    const char* const reason = why_stale(*winner, label, kernel.type);
    if (reason != nullptr && *reason != '\0') warn_of_stale(kernel, *winner, reason);
  }
  __atomic_store_n(&kernel.has_warned, true, __ATOMIC_RELAXED);
}

}  // namespace teamtune::detail
