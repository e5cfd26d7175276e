#pragma once

#include <Kokkos_Core.hpp>
#include <csignal>
#include <cstdlib>
#include <stdexcept>
#include <string>

#include "../library/simulated_clock.hpp"

namespace teamtune::test {

inline void misbehave(const std::string& fault) {
  if (fault == "segfault") std::raise(SIGSEGV);
  if (fault == "abort") Kokkos::abort("the kernel's last words\n");
  if (fault == "kill") std::raise(SIGKILL);
  if (fault == "terminate") std::raise(SIGTERM);
  if (fault == "exit") std::exit(0);
  if (fault == "leave") std::_Exit(0);
  if (fault == "throw") throw std::runtime_error("not for this config");
  if (fault == "hang") hang();
}

}  // namespace teamtune::test
