cmake_minimum_required(VERSION 3.25)
project(stars LANGUAGES CXX)
set(CMAKE_CXX_EXTENSIONS OFF)

# This also finds the Kokkos that teamtune was built with. Until stars.cpp has a site, Kokkos is all that it uses.
find_package(teamtune REQUIRED COMPONENTS apply)

add_executable(stars stars.cpp)
target_link_libraries(stars PRIVATE teamtune::apply)
