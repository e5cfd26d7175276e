#include "platform/build_digest.hpp"

#include <dlfcn.h>
#include <link.h>

#include <algorithm>
#include <cstring>
#include <span>
#include <vector>

#include "support/files.hpp"
#include "support/text.hpp"

namespace teamtune {
namespace {

template <class Thing>
const Thing* at_address(ElfW(Addr) address) {
  return reinterpret_cast<const Thing*>(address);  // NOLINT(performance-no-int-to-ptr): the loader gives numbers
}

// The loaded library of this name, or with null the program. Null when there is none.
const link_map* loaded_object(const char* name) {
  void* handle = ::dlopen(name, RTLD_LAZY | RTLD_NOLOAD);
  if (handle == nullptr) return nullptr;
  link_map* object = nullptr;
  ::dlinfo(handle, RTLD_DI_LINKMAP, static_cast<void*>(&object));
  ::dlclose(handle);
  return object;
}

void add_needed_libraries(const link_map* object, std::vector<const link_map*>& libraries) {
  if (object == nullptr || object->l_ld == nullptr) return;
  ElfW(Addr) names = 0;
  for (const ElfW(Dyn)* entry = object->l_ld; entry->d_tag != DT_NULL; ++entry) {
    if (entry->d_tag == DT_STRTAB) names = entry->d_un.d_ptr;
  }
  // Some loaders leave the table's address relative to the object's.
  if (names < object->l_addr) names += object->l_addr;
  for (const ElfW(Dyn)* entry = object->l_ld; entry->d_tag != DT_NULL; ++entry) {
    if (entry->d_tag != DT_NEEDED) continue;
    const link_map* library = loaded_object(at_address<char>(names + entry->d_un.d_val));
    if (library == nullptr || std::ranges::count(libraries, library) > 0) continue;
    libraries.push_back(library);
    add_needed_libraries(library, libraries);
  }
}

// The hash of its content that the linker left in a program or library; empty when there is none.
std::string build_id(const dl_phdr_info& library) {
  for (const ElfW(Phdr) & segment : std::span(library.dlpi_phdr, library.dlpi_phnum)) {
    if (segment.p_type != PT_NOTE) continue;
    const ElfW(Addr) alignment = std::max<ElfW(Addr)>(4, segment.p_align);
    const auto aligned = [&](ElfW(Addr) address) { return (address + alignment - 1) / alignment * alignment; };
    const ElfW(Addr) start = library.dlpi_addr + segment.p_vaddr;
    for (ElfW(Addr) next = start; next + sizeof(ElfW(Nhdr)) <= start + segment.p_memsz;) {
      const auto* note = at_address<ElfW(Nhdr)>(next);
      const ElfW(Addr) content = aligned(next + sizeof *note + note->n_namesz);
      if (note->n_type == NT_GNU_BUILD_ID && std::strcmp(at_address<char>(next + sizeof *note), "GNU") == 0)
        return {at_address<char>(content), note->n_descsz};
      next = aligned(content + note->n_descsz);
    }
  }
  return {};
}

// The build id spares each process reading a program or a vendor library of a gigabyte.
std::string digest_of_object(const link_map& object) {
  std::vector<dl_phdr_info> loaded;
  ::dl_iterate_phdr(
      [](dl_phdr_info* object, std::size_t /*size*/, void* all) {
        static_cast<decltype(&loaded)>(all)->push_back(*object);
        return 0;
      },
      &loaded);
  const auto headers = std::ranges::find(loaded, object.l_addr, &dl_phdr_info::dlpi_addr);
  const std::string id = headers != loaded.end() ? build_id(*headers) : "";
  const char* file = *object.l_name == '\0' ? "/proc/self/exe" : object.l_name;
  std::error_code ignored;
  return digest(id.empty() ? read_file(file) : id + std::to_string(std::filesystem::file_size(file, ignored)));
}

std::string digest_of_build() {
  std::vector<const link_map*> objects{loaded_object(nullptr)};
  if (objects.front() == nullptr) return digest(read_file("/proc/self/exe"));
  add_needed_libraries(objects.front(), objects);
  std::string content;
  for (const link_map* object : objects) content += digest_of_object(*object);
  return digest(content);
}

}  // namespace

const std::string& build_digest() {
  static const auto& known = *new std::string(digest_of_build());
  return known;
}

std::string build_digest_at(const void* object) {
  Dl_info symbol{};
  link_map* owner = nullptr;
  if (::dladdr1(object, &symbol, reinterpret_cast<void**>(&owner), RTLD_DL_LINKMAP) == 0) return {};
  const std::string offset = std::to_string(reinterpret_cast<ElfW(Addr)>(object) - owner->l_addr);
  return digest(build_digest() + ' ' + offset + ' ' + (*owner->l_name == '\0' ? "" : digest_of_object(*owner)));
}

}  // namespace teamtune
