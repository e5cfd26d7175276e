# An outside project that knows nothing of teamtune, unless it is given teamtune_ROOT.
cmake_minimum_required(VERSION 3.16)
project(unedited LANGUAGES C CXX)
set(CMAKE_CXX_EXTENSIONS OFF)
find_package(Kokkos REQUIRED)
add_subdirectory(library)

add_executable(program program.cpp)
target_link_libraries(program library)
