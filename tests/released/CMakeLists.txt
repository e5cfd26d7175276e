# An outside project: the released programs and headers, against an installed teamtune.
cmake_minimum_required(VERSION 3.25)
project(released LANGUAGES CXX)
set(CMAKE_CXX_EXTENSIONS OFF)
find_package(teamtune 0.1 REQUIRED)

foreach(program IN ITEMS row_norms ring_shift)
  add_executable(${program} programs/${program}.cpp)
  target_link_libraries(${program} PRIVATE teamtune::main)
endforeach()
foreach(program IN ITEMS application cg)
  add_executable(${program} programs/${program}.cpp)
  target_link_libraries(${program} PRIVATE teamtune::apply MPI::MPI_CXX)
endforeach()

# Each header is the only one in its source file.
add_library(headers OBJECT)
target_link_libraries(headers PRIVATE teamtune::bench)
file(STRINGS headers.txt headers)
foreach(header IN LISTS headers)
  file(CONFIGURE OUTPUT ${header}.cpp CONTENT "#include <${header}>\n")
  target_sources(headers PRIVATE ${PROJECT_BINARY_DIR}/${header}.cpp)
endforeach()
