#pragma once

// What an entry says of the launches that it is for, besides `kernel_fact`.

namespace teamtune {

/// The fact that has `KernelIdentity::family`.
inline constexpr const char* kernel_family_fact = "kernel_family";

/// The fact of an entry that holds for one build only, because the user opened its config outside the source.
inline constexpr const char* only_build_fact = "only_build";

/// The fact of an exchange's entry whose variant may run only with the `shape_text` that it was tuned with.
inline constexpr const char* shape_fact = "exchange_shape";

/// The part of a problem that has the checksum of its input files, which no application knows.
inline constexpr const char* input_digest = "input_digest";

}  // namespace teamtune
