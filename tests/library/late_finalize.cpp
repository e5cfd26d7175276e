// Preloaded on the test hosts. In MPI_Finalize, MPICH before 4.2 closes its endpoints and then waits for its launcher
// without serving them. Over TCP a slower rank needs its answer, and so about one launch in ten would hang.

#include <dlfcn.h>
#include <poll.h>
#include <unistd.h>

#include <cstdlib>

namespace {

thread_local void* worker = nullptr;
thread_local bool is_closing = false;

template <class Function>
Function* next(Function* /*ours*/, const char* name) {
  return reinterpret_cast<Function*>(::dlsym(RTLD_NEXT, name));
}

}  // namespace

extern "C" {

[[gnu::weak]] int ucp_worker_progress(void* worker);

signed char ucp_worker_create(void* context, const void* parameters, void** made) {
  const signed char status = next(ucp_worker_create, "ucp_worker_create")(context, parameters, made);
  worker = *made;
  return status;
}

void* ucp_disconnect_nb(void* endpoint) {
  is_closing = true;
  return next(ucp_disconnect_nb, "ucp_disconnect_nb")(endpoint);
}

void ucp_worker_destroy(void* ended) {
  is_closing = false;
  next(ucp_worker_destroy, "ucp_worker_destroy")(ended);
}

// NOLINTNEXTLINE(readability-inconsistent-declaration-parameter-name): the C library's names are reserved
ssize_t read(int file, void* data, std::size_t size) {
  const char* launcher = is_closing ? std::getenv("PMI_FD") : nullptr;
  pollfd request{.fd = file, .events = POLLIN, .revents = 0};
  while (launcher != nullptr && file == std::atoi(launcher) && ::poll(&request, 1, 0) == 0) ucp_worker_progress(worker);
  static auto* const real = next(read, "read");
  return real(file, data, size);
}

}  // extern "C"
