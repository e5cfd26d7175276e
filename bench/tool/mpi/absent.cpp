// Hiding the wrappers of functions that the program's MPI lacks.

#include <dlfcn.h>
#include <fcntl.h>
#include <link.h>
#include <unistd.h>

#include <span>
#include <string_view>
#include <vector>

#include "library.hpp"

namespace teamtune::tool {
namespace {

// A word to clear if the program's MPI lacks this function.
struct Mention {
  const char* name;
  const void* word;
};

struct Mentions {
  std::vector<Mention> weak_references;
  /// The addresses in our own table of symbols. The loader passes over a symbol without one.
  std::vector<Mention> own_symbols;
};

bool is_mpi_name(std::string_view name) { return name.starts_with("MPI") || name.starts_with("PMPI"); }

// Some loaders have added the object's address to a table's, and some have not.
template <class Entry>
const Entry* table_at(const dl_phdr_info& object, ElfW(Addr) address) {
  return std::bit_cast<const Entry*>(address < object.dlpi_addr ? address + object.dlpi_addr : address);
}

int collect_mentions(dl_phdr_info* object, std::size_t /*size*/, void* data) {
  auto& [weak_references, own_symbols] = *static_cast<Mentions*>(data);
  const std::span segments(object->dlpi_phdr, object->dlpi_phnum);
  const auto dynamic = std::ranges::find(segments, PT_DYNAMIC, &ElfW(Phdr)::p_type);
  if (dynamic == segments.end()) return 0;
  const auto* tags = std::bit_cast<const ElfW(Dyn)*>(object->dlpi_addr + dynamic->p_vaddr);
  const auto value_of = [&](ElfW(Sxword) wanted) {
    const ElfW(Dyn)* tag = tags;
    while (tag->d_tag != wanted && tag->d_tag != DT_NULL) ++tag;
    return tag->d_un.d_val;
  };
  const auto* symbols = table_at<ElfW(Sym)>(*object, value_of(DT_SYMTAB));
  const auto* names = table_at<char>(*object, value_of(DT_STRTAB));
  const std::span relocations(table_at<ElfW(Rela)>(*object, value_of(DT_RELA)),
                              value_of(DT_RELASZ) / sizeof(ElfW(Rela)));
  // The relative ones come first, are most, and name no symbol.
  for (const auto& relocation :
       relocations.subspan(std::min<std::size_t>(value_of(DT_RELACOUNT), relocations.size()))) {
    const auto& symbol = symbols[ELF64_R_SYM(relocation.r_info)];
    if (ELF64_ST_BIND(symbol.st_info) == STB_WEAK && symbol.st_shndx == SHN_UNDEF &&
        is_mpi_name(names + symbol.st_name))
      weak_references.push_back(
          {names + symbol.st_name, std::bit_cast<const void*>(object->dlpi_addr + relocation.r_offset)});
  }
  if (tags != static_cast<const ElfW(Dyn)*>(_DYNAMIC)) return 0;
  // The first symbol has no name, and the last one is followed by another table.
  for (const auto* symbol = symbols + 1;
       symbol->st_name < value_of(DT_STRSZ) && static_cast<const void*>(symbol + 1) <= names; ++symbol) {
    if (is_mpi_name(names + symbol->st_name)) own_symbols.push_back({names + symbol->st_name, &symbol->st_value});
  }
  return 0;
}

}  // namespace

[[gnu::constructor]] void hide_absent_functions() {
  Mentions mentions;
  ::dl_iterate_phdr(collect_mentions, &mentions);
  // Without an MPI so far, one may yet be loaded that has them all.
  static bool has_hidden_own = false;
  if (!has_hidden_own && ::dlsym(RTLD_NEXT, "MPI_Comm_size") != nullptr) {
    has_hidden_own = true;
    std::erase_if(mentions.own_symbols, [](const Mention& own) { return ::dlsym(RTLD_NEXT, own.name) != nullptr; });
  } else {
    mentions.own_symbols.clear();
  }
  std::erase_if(mentions.weak_references, [](const Mention& weak) { return next_definition(weak.name) != nullptr; });
  ::dlerror();
  if (mentions.own_symbols.empty() && mentions.weak_references.empty()) return;
  // This way even memory that is no longer writable can be changed.
  const int memory = ::open("/proc/self/mem", O_WRONLY | O_CLOEXEC);
  const ElfW(Addr) none = 0;
  for (const auto* absent : {&mentions.own_symbols, &mentions.weak_references}) {
    for (const Mention& mention : *absent) {
      if (::pwrite(memory, &none, sizeof none, reinterpret_cast<off_t>(mention.word)) < 0) break;
    }
  }
  ::close(memory);
}

}  // namespace teamtune::tool
