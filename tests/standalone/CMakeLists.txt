# An application that knows nothing of teamtune's build.
cmake_minimum_required(VERSION 3.25)
project(shapes LANGUAGES CXX)
set(CMAKE_CXX_EXTENSIONS OFF)
if(EXPORT)
  include(${EXPORT}/standalone.cmake)
endif()

find_package(Kokkos REQUIRED)

add_executable(shapes ${SOURCES})
target_compile_options(shapes PRIVATE -Wall -Wextra)
target_link_libraries(shapes PRIVATE Kokkos::kokkos)
