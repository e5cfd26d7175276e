cmake_minimum_required(VERSION 3.25)
project(stars LANGUAGES CXX)
set(CMAKE_CXX_STANDARD 17)
set(CMAKE_CXX_EXTENSIONS OFF)

find_package(Kokkos REQUIRED)

add_executable(stars stars.cpp)
target_link_libraries(stars PRIVATE Kokkos::kokkos)
