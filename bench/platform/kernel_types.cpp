#include "platform/kernel_types.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <boost/crc.hpp>
#include <cctype>
#include <filesystem>
#include <map>
#include <mutex>
#include <set>

namespace teamtune {
namespace {

// With copies of the names, since a library may be unloaded.
struct Registered {
  const detail::KernelType* kernel;
  std::string mangled;
  std::string file;
  std::size_t bytes;
};

struct KernelTypes {
  std::mutex mutex;
  std::vector<Registered> pending;
  std::map<const detail::KernelType*, KernelIdentity> identities;
  std::set<std::string> names;
};

// Never destroyed, since a static destructor may reach a site.
KernelTypes& kernel_types() {
  static auto* const all = new KernelTypes;
  return *all;
}

// Tables keep it, so it is a hash with a fixed definition: CRC-64/XZ.
std::string fixed_hash(std::string_view text) {
  boost::crc_optimal<64, 0x42f0e1eba9ea3693U, ~std::uint64_t{0}, ~std::uint64_t{0}, true, true> hash;
  hash.process_bytes(text.data(), text.size());
  return fmt::format("k{:016x}", hash.checksum());
}

bool is_digit(char letter) { return std::isdigit(static_cast<unsigned char>(letter)) != 0; }

// nvcc puts a hash of the file's path into the names of what is private to it. A name's length comes before it.
std::string without_paths(std::string mangled) {
  for (const std::string_view mark : {"_GLOBAL__N__", "_INTERNAL_"}) {
    for (auto at = mangled.find(mark); at != std::string::npos; at = mangled.find(mark, at + 1)) {
      if (at < 2 || !is_digit(mangled[at - 1]) || !is_digit(mangled[at - 2])) continue;
      const std::size_t digits = at > 2 && mangled[at - 3] == '1' ? 3 : 2;
      at -= digits;
      mangled.replace(at, digits + std::stoul(mangled.substr(at, digits)), "12_GLOBAL__N_1");
    }
  }
  return mangled;
}

std::string family_name(std::string mangled) {
  // The marks of a lambda under the Itanium ABI, clang and nvcc.
  const auto has = [&](const char* mark) { return mangled.find(mark) != std::string::npos; };
  if (has("Ul") || has("$_") || has("__nv_")) std::erase_if(mangled, is_digit);
  return mangled;
}

// A library's kernels all become known together, and a family lies within one library.
KernelTypes& identified() {
  KernelTypes& all = kernel_types();
  std::map<std::string, std::set<std::string>> files;
  std::map<std::string, std::set<std::string>> families;
  for (Registered& each : all.pending) {
    each.mangled = without_paths(std::move(each.mangled));
    each.file = std::filesystem::path(each.file).filename();
    files[each.mangled].insert(each.file);
    families[family_name(each.mangled)].insert(fmt::format("{} {}", each.mangled, each.bytes));
  }
  std::map<std::string, std::string> family_hashes;
  for (const auto& [name, members] : families)
    family_hashes[name] = fixed_hash(fmt::to_string(fmt::join(members, " ")));
  for (const Registered& each : all.pending) {
    // What is private to two files may have one name in both.
    const std::string name = fixed_hash(files[each.mangled].size() > 1 ? each.mangled + ' ' + each.file : each.mangled);
    all.identities[each.kernel] = {.name = name, .family = family_hashes[family_name(each.mangled)]};
    all.names.insert(name);
  }
  all.pending.clear();
  return all;
}

}  // namespace

void register_kernel(const detail::KernelType& kernel) {
  const std::scoped_lock lock(kernel_types().mutex);
  kernel_types().pending.push_back({&kernel, kernel.type.name(), kernel.file, kernel.bytes});
}

const KernelIdentity& identity_of(const detail::KernelType& kernel) {
  const std::scoped_lock lock(kernel_types().mutex);
  return identified().identities[&kernel];
}

bool has_kernel_named(const std::string& name) {
  const std::scoped_lock lock(kernel_types().mutex);
  return identified().names.contains(name);
}

}  // namespace teamtune
