#pragma once

// How a table knows a kernel: by the names of its types, among all those of the program.
// Every source file with a kernel compiles this, so it keeps to loops over C strings.

#include <cstddef>
#include <cstdint>
#include <cstdlib>
#include <cstring>
#include <teamtune/detail/hash.hpp>
#include <teamtune/detail/rare.hpp>
#include <typeinfo>

namespace teamtune::detail {

/// Only hashes, and never freed, since its library may be unloaded and a static destructor may launch.
struct KnownKernel {
  std::uint64_t type;
  /// Of the name without its lambdas' numbers.
  std::uint64_t family;
  std::uint64_t file;
  std::size_t bytes;
  bool is_instrumented;
  const KnownKernel* next;
};

inline constexpr std::size_t kernel_list_count = 256;
/// A family lies within one list. They only grow, by the compiler's own atomics, since <atomic> is slow to compile.
[[gnu::visibility("default")]] inline const KnownKernel* kernel_lists[kernel_list_count];

TEAMTUNE_RARE inline const KnownKernel* first_in_list(std::uint64_t family) {
  return __atomic_load_n(&kernel_lists[family % kernel_list_count], __ATOMIC_ACQUIRE);
}

/// nvcc puts a hash of the file's path into the names of what is private to it, as in
/// 41_GLOBAL__N__0a1b2c3d_8_main_cpp_... This gives the end of such a name, if one starts here with its length, and
/// else null.
inline const char* end_of_private_name(const char* mangled) {
  char* name = nullptr;
  const std::size_t length = *mangled >= '0' && *mangled <= '9' ? std::strtoul(mangled, &name, 10) : 0;
  constexpr std::size_t shortest = 24;
  if (length < shortest || ::strnlen(name, length) < length) return nullptr;
  const std::size_t mark = std::strncmp(name, "_GLOBAL__N__", 12) == 0 ? 12 : 10;
  if (mark == 10 && std::strncmp(name, "_INTERNAL_", 10) != 0) return nullptr;
  // A far greater length than the file's name needs starts with a digit of the name before it.
  return length < std::strtoul(name + mark + 9, nullptr, 10) + 100 ? name + length : nullptr;
}

/// It runs for every kernel as the program starts.
[[gnu::cold, gnu::noinline]] inline std::uint64_t hash_of_name(const char* mangled, bool with_digits) {
  std::uint64_t hash = 0;
  while (*mangled != '\0') {
    const char* const end = end_of_private_name(mangled);
    if (end == nullptr && (with_digits || *mangled < '0' || *mangled > '9'))
      sign(hash, static_cast<unsigned char>(*mangled));
    mangled = end != nullptr ? end : mangled + 1;
  }
  return hash;
}

/// The types of a site's policy, functor and results. Each in the program makes itself known before main.
struct KernelType {
  TEAMTUNE_RARE KernelType(const std::type_info& types, std::size_t functor_bytes, const char* source_file,
                           bool is_instrumented = false)
      : type(types), file(source_file) {
    const char* name = types.name();
    // The marks of a lambda under the Itanium ABI, clang and nvcc.
    const bool has_lambda = std::strstr(name, "Ul") != nullptr || std::strstr(name, "$_") != nullptr ||
                            std::strstr(name, "__nv_") != nullptr;
    const char* slash = std::strrchr(file, '/');
    auto* const added = new KnownKernel{hash_of_name(name, true),
                                        hash_of_name(name, !has_lambda) >> 8U,
                                        hash_of_name(slash != nullptr ? slash + 1 : file, true),
                                        functor_bytes,
                                        is_instrumented,
                                        nullptr};
    while (!__atomic_compare_exchange_n(&kernel_lists[added->family % kernel_list_count], &added->next, added, false,
                                        __ATOMIC_RELEASE, __ATOMIC_RELAXED)) {
    }
    known = added;
  }
  KernelType(const KernelType&) = delete;
  KernelType& operator=(const KernelType&) = delete;
  ~KernelType() = default;

  const std::type_info& type;
  /// That of the compilation that made it.
  const char* file;
  /// Null for a launch before main that comes before the constructor.
  const KnownKernel* known;
};

TEAMTUNE_RARE inline std::uint64_t name_in_its_file(const KnownKernel& kernel) {
  std::uint64_t name = kernel.type;
  sign(name, kernel.file);
  return name;
}

/// The same in every build and folder, as long as the types of the policy, functor and results keep their names.
TEAMTUNE_RARE inline std::uint64_t name_of(const KnownKernel& kernel) {
  // What is private to two files may have one name in both.
  for (const KnownKernel* other = first_in_list(kernel.family); other != nullptr; other = other->next) {
    if (other->type == kernel.type && other->file != kernel.file) return name_in_its_file(kernel);
  }
  return kernel.type;
}

/// A compiler numbers the lambdas of a function, so one that is added takes the name of another. This covers every
/// kernel whose name differs only in such numbers, and the size of each functor.
TEAMTUNE_RARE inline std::uint64_t family_of(const KnownKernel& kernel, bool with_instrumented = true) {
  const auto counts = [&](const KnownKernel& other) {
    return other.family == kernel.family && (with_instrumented || !other.is_instrumented);
  };
  std::uint64_t family = 0;
  for (const KnownKernel* member = first_in_list(kernel.family); member != nullptr; member = member->next) {
    bool is_new = counts(*member);
    for (const KnownKernel* other = member->next; is_new && other != nullptr; other = other->next)
      is_new = !counts(*other) || other->type != member->type || other->bytes != member->bytes;
    std::uint64_t part = member->type;
    sign(part, member->bytes);
    family += is_new ? part : 0;
  }
  return family;
}

/// The build that was tuned may have had only the sites that are written by hand.
TEAMTUNE_RARE inline bool has_family(const KnownKernel& kernel, std::uint64_t family) {
  return family == family_of(kernel) || (!kernel.is_instrumented && family == family_of(kernel, false));
}

/// Whether the program still has the kernel that an entry was made for.
TEAMTUNE_RARE inline bool has_kernel(std::uint64_t name, std::uint64_t family) {
  for (std::size_t list = 0; list < kernel_list_count; ++list) {
    for (const KnownKernel* kernel = first_in_list(list); kernel != nullptr; kernel = kernel->next) {
      if ((kernel->type == name || name_in_its_file(*kernel) == name) && name_of(*kernel) == name &&
          has_family(*kernel, family))
        return true;
    }
  }
  return false;
}

}  // namespace teamtune::detail
