# An outside project. It takes teamtune from GIT_URL when that is given, and else from an installed package.
cmake_minimum_required(VERSION 3.25)
project(outside LANGUAGES CXX)
set(CMAKE_CXX_EXTENSIONS OFF)

if(GIT_URL)
  include(FetchContent)
  FetchContent_Declare(teamtune GIT_REPOSITORY ${GIT_URL} GIT_TAG HEAD)
  FetchContent_MakeAvailable(teamtune)
else()
  find_package(teamtune 0.1 REQUIRED COMPONENTS ${COMPONENTS})
endif()

add_executable(application ../apply/application.cpp)
target_link_libraries(application PRIVATE teamtune::apply)

if(NOT COMPONENTS STREQUAL "apply")
  add_executable(row_norms ../../examples/row_norms.cpp)
  target_link_libraries(row_norms PRIVATE teamtune::main)
endif()
