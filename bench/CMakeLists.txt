# No library here compiles any Kokkos. The headers do that, in the program that includes them.

# What applications link. They tune their own sites, and so it has those parts of a worker that need no MPI.
file(GLOB sources CONFIGURE_DEPENDS platform/*.cpp verify/*.cpp)
file(GLOB_RECURSE others CONFIGURE_DEPENDS launch/*.cpp runtime/*.cpp)
add_library(teamtune_runtime STATIC ${sources} ${others})
teamtune_plain_target(teamtune_runtime)
# It merges staged messages in a loop that GCC vectorises only at this level.
set_source_files_properties(runtime/messages.cpp PROPERTIES COMPILE_OPTIONS $<$<CONFIG:Release>:-O3>)
target_link_libraries(teamtune_runtime PUBLIC teamtune_tuner PRIVATE $<BUILD_INTERFACE:Boost::headers> ${CMAKE_DL_LIBS})

add_library(teamtune_apply INTERFACE)
add_library(teamtune::apply ALIAS teamtune_apply)
target_compile_features(teamtune_apply INTERFACE cxx_std_17)
# A standalone export on the same include path then stands aside.
target_compile_definitions(teamtune_apply INTERFACE TEAMTUNE_LINKED)
target_link_libraries(teamtune_apply INTERFACE teamtune_runtime
  $<BUILD_INTERFACE:$<TARGET_NAME_IF_EXISTS:Kokkos::kokkos>> $<INSTALL_INTERFACE:Kokkos::kokkos>)

# It names no Kokkos, since the target that links it has its own.
add_library(teamtune_instrument INTERFACE)
add_library(teamtune::instrument ALIAS teamtune_instrument)
target_compile_features(teamtune_instrument INTERFACE cxx_std_17)
target_compile_definitions(teamtune_instrument INTERFACE TEAMTUNE_LINKED)
target_link_libraries(teamtune_instrument INTERFACE teamtune_runtime)
include(${PROJECT_SOURCE_DIR}/cmake/teamtune-instrument.cmake)
teamtune_instrument_linked_targets(${PROJECT_SOURCE_DIR}/include/teamtune/instrument)

# What teamtune does on its own host, and its agent on the others.
file(GLOB sources CONFIGURE_DEPENDS platform/node/*.cpp)
add_library(teamtune_on_host OBJECT ${sources})
teamtune_unhurried_target(teamtune_on_host)

# What measures.
file(GLOB_RECURSE sources CONFIGURE_DEPENDS cli/*.cpp export/*.cpp mpi/*.cpp output/*.cpp platform/process/*.cpp run/*.cpp verify/program/*.cpp)
list(FILTER sources EXCLUDE REGEX "/cli/(main|no_workloads).cpp$")
if(NOT TEAMTUNE_WORKLOADS)
  file(GLOB_RECURSE others cli/workloads/*.cpp mpi/*.cpp run/plan/*.cpp run/worker/*.cpp run/workloads/*.cpp)
  list(REMOVE_ITEM sources ${others})
  list(APPEND sources cli/no_workloads.cpp)
endif()
add_library(teamtune_bench STATIC ${sources} $<TARGET_OBJECTS:teamtune_on_host>)
add_library(teamtune::bench ALIAS teamtune_bench)
teamtune_unhurried_target(teamtune_bench)
set(teamtune_tool_folder lib/teamtune)
cmake_path(RELATIVE_PATH CMAKE_INSTALL_FULL_LIBDIR BASE_DIRECTORY ${CMAKE_INSTALL_FULL_BINDIR} OUTPUT_VARIABLE relative_libraries)
cmake_path(RELATIVE_PATH CMAKE_INSTALL_FULL_DATADIR BASE_DIRECTORY ${CMAKE_INSTALL_FULL_BINDIR} OUTPUT_VARIABLE relative_data)
configure_file(platform/process/configured.hpp.in generated/platform/process/configured.hpp @ONLY)
target_include_directories(teamtune_bench PRIVATE ${CMAKE_CURRENT_BINARY_DIR}/generated)
target_include_directories(teamtune_bench SYSTEM PRIVATE ${TOMLPLUSPLUS_INCLUDE_DIR})
target_compile_features(teamtune_bench PUBLIC cxx_std_20)
target_link_libraries(teamtune_bench PRIVATE teamtune_runtime teamtune_plots teamtune_recorded hwloc::hwloc ZLIB::ZLIB ${CMAKE_DL_LIBS}
  $<BUILD_INTERFACE:CLI11::CLI11> $<BUILD_INTERFACE:Boost::headers>)
if(TEAMTUNE_WORKLOADS)
  target_link_libraries(teamtune_bench PUBLIC MPI::MPI_CXX INTERFACE teamtune::apply PRIVATE benchmark::benchmark)
endif()

include(export/files.cmake)
add_subdirectory(tool)

add_library(teamtune_main STATIC cli/main.cpp)
add_library(teamtune::main ALIAS teamtune_main)
teamtune_plain_target(teamtune_main)
target_link_libraries(teamtune_main INTERFACE teamtune::bench)
