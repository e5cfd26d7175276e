// Sockets with a path. One that exists is reached where it is, and a new one is the run's own like any other name.

#include <sys/socket.h>
#include <sys/un.h>

#include <cstddef>

#include "changes.hpp"
#include "platform/process/preloadable.hpp"
#include "rules.hpp"

namespace teamtune::view {
namespace {

// Calls `use` with the real address, and returns as the C library does.
template <class Use>
long with_real_address(const sockaddr* address, socklen_t size, bool is_new, const Use& use) {
  constexpr std::size_t start = offsetof(sockaddr_un, sun_path);
  if (address == nullptr || size <= start || address->sa_family != AF_UNIX || !rules().is_active)
    return use(address, size);
  const char* given = reinterpret_cast<const sockaddr_un*>(address)->sun_path;
  if (*given == '\0') return use(address, size);

  Place place(AT_FDCWD, Path({{given, ::strnlen(given, size - start)}}).c_str(),
              is_new ? Links::never_follow : Links::follow);
  if (is_new && place.found() == 0 && place.layer != Layer::shared) return finish(-EADDRINUSE);
  if (const long error = is_new ? make_room(place) : place.found(); error != 0) return finish(error);
  // An address has room for only a short path, which the run's folder may use up.
  place.path.assign({base_name(place.real.view())});
  const auto use_path = [&](const Path& path) -> long {
    sockaddr_un real{.sun_family = AF_UNIX, .sun_path = {}};
    if (path.size() >= sizeof real.sun_path) return finish(-ENAMETOOLONG);
    std::memcpy(real.sun_path, path.c_str(), path.size());
    return use(reinterpret_cast<const sockaddr*>(&real), sizeof real);
  };
  if (place.real.size() < sizeof(sockaddr_un::sun_path)) return use_path(place.real);
  place.real.pop();
  const OpenFile parent(place.real.c_str(), O_PATH);
  DescriptorLink link(parent.get());
  link.push(place.path.view());
  return use_path(link);
}

}  // namespace
}  // namespace teamtune::view

using namespace teamtune::view;

TEAMTUNE_REPLACE(int, bind, (int socket, const sockaddr* address, socklen_t size)) {
  return with_real_address(address, size, true, [&](const sockaddr* real, socklen_t real_size) {
    return TEAMTUNE_NEXT(bind)(socket, real, real_size);
  });
}

TEAMTUNE_REPLACE(int, connect, (int socket, const sockaddr* address, socklen_t size)) {
  return with_real_address(address, size, false, [&](const sockaddr* real, socklen_t real_size) {
    return TEAMTUNE_NEXT(connect)(socket, real, real_size);
  });
}

TEAMTUNE_REPLACE(ssize_t, sendto,
                 (int socket, const void* data, std::size_t count, int flags, const sockaddr* address,
                  socklen_t size)) {
  return with_real_address(address, size, false, [&](const sockaddr* real, socklen_t real_size) {
    return TEAMTUNE_NEXT(sendto)(socket, data, count, flags, real, real_size);
  });
}
