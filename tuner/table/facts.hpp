#pragma once

// What an entry says of the launches that it is for, besides `kernel_fact`.

namespace teamtune {

/// The fact that has `KernelIdentity::family`.
inline constexpr const char* kernel_family_fact = "kernel_family";

/// What a standalone export must know of a kernel, and cannot ask it: the size of its functor, and with a value of 1
/// that it has no label, or says `made_of`.
inline constexpr const char* kernel_bytes_fact = "kernel_bytes";
inline constexpr const char* unlabelled_fact = "unlabelled";
inline constexpr const char* made_of_fact = "made_of";
/// "order" or "schedule", if `why_forbidden` allows no change of that.
inline constexpr const char* keeps_fact = "keeps";

/// The problem's part of the kernels' time, and how many kernels of the program have a functor of that size.
inline constexpr const char* share_fact = "share";
inline constexpr const char* like_kernels_fact = "like_kernels";

/// The fact of an entry that holds for one build only, because the user opened its config outside the source.
inline constexpr const char* only_build_fact = "only_build";

/// The fact of an exchange's entry whose variant may run only with the `shape_text` that it was tuned with.
inline constexpr const char* shape_fact = "exchange_shape";

/// The part of a problem that has the checksum of its input files, which no application knows.
inline constexpr const char* input_digest = "input_digest";

}  // namespace teamtune
