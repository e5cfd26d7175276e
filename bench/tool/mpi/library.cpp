#include "library.hpp"

#include <dlfcn.h>
#include <link.h>

#include <string>
#include <vector>

#include "rows.hpp"
#include "ticks.hpp"

namespace teamtune::tool {
namespace {

// Python loads MPI where RTLD_NEXT does not look.
void* in_any_library(const char* name) {
  std::vector<std::string> paths;
  ::dl_iterate_phdr(
      [](dl_phdr_info* object, std::size_t, void* all) {
        static_cast<std::vector<std::string>*>(all)->emplace_back(object->dlpi_name);
        return 0;
      },
      &paths);
  for (const std::string& path : paths) {
    void* library = path.empty() ? nullptr : ::dlopen(path.c_str(), RTLD_LAZY | RTLD_NOLOAD);
    // Every MPI has that function, and we do not.
    if (library != nullptr && ::dlsym(library, "MPI_Comm_size") != nullptr) return ::dlsym(library, name);
  }
  return nullptr;
}

// By its profiling name where it has one, so that another tool does not count our questions.
template <class... Arguments>
auto own_function(const std::string& name) {
  void* found = next_definition(('P' + name).c_str());
  return reinterpret_cast<int (*)(Arguments...)>(found != nullptr ? found : next_definition(name.c_str()));
}

int answer_of(const char* name, int otherwise) {
  if (const auto question = own_function<int*>(name)) question(&otherwise);
  return otherwise;
}

// Whether a new handle fills a whole word.
bool makes_wide_handles() {
  constexpr Word unwritten = -1;
  Word handle = unwritten;
  const auto create = own_function<Word*>("MPI_Info_create");
  if (create == nullptr || create(&handle) != 0) return false;
  const bool is_wide = handle >= 0;
  own_function<Word*>("MPI_Info_free")(&handle);
  return is_wide;
}

}  // namespace

void* next_definition(const char* name) {
  void* found = ::dlsym(RTLD_NEXT, name);
  return found != nullptr ? found : in_any_library(name);
}

std::int64_t Library::type_size(Word type) const {
  std::int64_t bytes = 0;
  return large_type_size_ != nullptr && large_type_size_(type, &bytes) == 0 ? bytes : ask(type_size_, type);
}

Library::Library()
    : tick_seconds(measure_tick_seconds()),
      type_size_(own_function<Word, int*>("MPI_Type_size")),
      large_type_size_(own_function<Word, std::int64_t*>("MPI_Type_size_x")),
      size_(own_function<Word, int*>("MPI_Comm_size")),
      is_inter_(own_function<Word, int*>("MPI_Comm_test_inter")) {
  constexpr int thread_multiple = 3;
  hide_absent_functions();
  // A program that uses sessions never initialises MPI as a whole.
  if (answer_of("MPI_Initialized", 1) != 0 && answer_of("MPI_Finalized", 0) == 0)
    has_threads = answer_of("MPI_Query_thread", 0) >= thread_multiple;
  if (answer_of("MPI_Finalized", 0) == 0) has_wide_handles_ = makes_wide_handles();
  std::string version(16U << 10U, '\0');
  int length = 0;
  if (const auto query = own_function<char*, int*>("MPI_Get_library_version")) query(version.data(), &length);
  add_fact(counters::mpi_fact, version.c_str());  // NOLINT(readability-redundant-string-cstr): up to its end
}

}  // namespace teamtune::tool
