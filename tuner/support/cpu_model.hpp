#pragma once

// The name of this machine's CPU, as tables have it. A standalone export compiles this, so it keeps to C's stdio.

#include <sys/utsname.h>

#include <array>
#include <cctype>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <teamtune/detail/rare.hpp>

namespace teamtune::detail {

using ShortText = std::array<char, 256>;

/// What follows `field` and any colon on the first line that starts with it; empty when there is no such line or file.
TEAMTUNE_RARE inline ShortText system_field(const char* path, const char* field = "") {
  ShortText line{};
  ShortText value{};
  std::FILE* const file = std::fopen(path, "re");
  if (file == nullptr) return value;
  while (std::fgets(line.data(), line.size(), file) != nullptr) {
    if (std::strncmp(line.data(), field, std::strlen(field)) != 0) continue;
    const char* start = line.data() + std::strlen(field);
    start += std::strspn(start, " \t:");
    std::size_t length = std::strlen(start);
    while (length > 0 && std::isspace(static_cast<unsigned char>(start[length - 1])) != 0) --length;
    std::memcpy(value.data(), start, length);
    break;
  }
  std::fclose(file);
  return value;
}

using CpuName = std::array<char, 6 * sizeof(ShortText)>;

TEAMTUNE_RARE inline CpuName read_cpu_name() {
  const char* const info = "/proc/cpuinfo";
  CpuName name{};
  const ShortText model = system_field(info, "model name");
  utsname system{};
  ::uname(&system);
  // Most Arm kernels give no model name.
  const ShortText part = model[0] == '\0' ? system_field(info, "CPU part") : ShortText();
  const int length = model[0] != '\0' ? std::snprintf(name.data(), name.size(), "%s", model.data())
                                      : std::snprintf(name.data(), name.size(), "%s part%s%s", system.machine,
                                                      part[0] == '\0' ? "" : ": ", part.data());
  // An Arm core's part number names its design, which chips as unlike as Grace and Graviton4 have in common. Firmware
  // may name the chip; otherwise its owner does, as each cloud has chips of its own.
  const ShortText implementer = system_field(info, "CPU implementer");
  if (implementer[0] == '\0') return name;
  ShortText chip = system_field("/sys/devices/soc0/soc_id");
  if (chip[0] == '\0') chip = system_field("/sys/class/dmi/id/sys_vendor");
  std::snprintf(name.data() + length, name.size() - length, " [%s r%ldp%s%s%s]", implementer.data(),
                std::strtol(system_field(info, "CPU variant").data(), nullptr, 0),
                system_field(info, "CPU revision").data(), chip[0] == '\0' ? "" : ", ", chip.data());
  return name;
}

/// A recorded name without an Arm chip's details stands for any chip with those cores.
TEAMTUNE_RARE inline bool is_name_for_cpu(const char* recorded, const char* cpu) {
  const std::size_t length = std::strlen(recorded);
  return std::strncmp(cpu, recorded, length) == 0 && (cpu[length] == '\0' || std::strncmp(cpu + length, " [", 2) == 0);
}

}  // namespace teamtune::detail
