# Only sources that include Kokkos go through a GPU compiler. They belong to the library itself, and all others to its
# object library, NAME_plain.
foreach(name IN ITEMS apply bench)
  add_library(teamtune_${name}_plain OBJECT)
  teamtune_plain_target(teamtune_${name}_plain)
  
  target_link_libraries(teamtune_${name}_plain PRIVATE teamtune_tuner)

  add_library(teamtune_${name} STATIC $<TARGET_OBJECTS:teamtune_${name}_plain>)
  add_library(teamtune::${name} ALIAS teamtune_${name})
  teamtune_warnings(teamtune_${name})
  teamtune_internals(teamtune_${name})
endforeach()

# Its one timed loop, in BoundExchange, is only a series of calls.
target_compile_options(teamtune_bench_plain PRIVATE $<$<CONFIG:Release>:-O1>)

# What applications link. They tune their own sites, and so take those parts of a worker that need no MPI.
file(GLOB sources CONFIGURE_DEPENDS platform/*.cpp verify/*.cpp)
file(GLOB_RECURSE others CONFIGURE_DEPENDS launch/*.cpp runtime/*.cpp)
list(FILTER sources EXCLUDE REGEX "/(raw_memory|runtime).cpp$")
target_sources(teamtune_apply_plain PRIVATE ${sources} ${others})
target_link_libraries(teamtune_apply_plain PRIVATE Boost::headers)
target_sources(teamtune_apply PRIVATE platform/raw_memory.cpp platform/runtime.cpp)
target_compile_features(teamtune_apply PUBLIC cxx_std_17)
target_link_libraries(teamtune_apply PUBLIC teamtune_tuner Kokkos::kokkos PRIVATE ${CMAKE_DL_LIBS})

# What measures.
file(GLOB_RECURSE sources CONFIGURE_DEPENDS cli/*.cpp mpi/*.cpp output/*.cpp platform/process/*.cpp run/*.cpp verify/program/*.cpp)
list(FILTER sources EXCLUDE REGEX "/(main|register).cpp$")
target_sources(teamtune_bench_plain PRIVATE ${sources})
target_sources(teamtune_bench PRIVATE run/plan/register.cpp)
set(teamtune_tool_folder lib/teamtune)
cmake_path(RELATIVE_PATH CMAKE_INSTALL_FULL_LIBDIR BASE_DIRECTORY ${CMAKE_INSTALL_FULL_BINDIR} OUTPUT_VARIABLE relative_libraries)
configure_file(platform/process/configured.hpp.in generated/platform/process/configured.hpp @ONLY)
target_include_directories(teamtune_bench_plain PRIVATE ${CMAKE_CURRENT_BINARY_DIR}/generated)
target_link_libraries(teamtune_bench_plain PRIVATE teamtune_plots MPI::MPI_CXX CLI11::CLI11 Boost::headers benchmark::benchmark hwloc::hwloc ZLIB::ZLIB)
target_include_directories(teamtune_bench_plain SYSTEM PRIVATE ${TOMLPLUSPLUS_INCLUDE_DIR})
target_compile_features(teamtune_bench PUBLIC cxx_std_20)
target_link_libraries(teamtune_bench PUBLIC teamtune::apply MPI::MPI_CXX PRIVATE teamtune_plots teamtune_recorded benchmark::benchmark hwloc::hwloc ZLIB::ZLIB
  ${CMAKE_DL_LIBS})

add_subdirectory(tool)

add_library(teamtune_main STATIC cli/main.cpp)
add_library(teamtune::main ALIAS teamtune_main)
teamtune_warnings(teamtune_main)
target_link_libraries(teamtune_main PUBLIC teamtune::bench)
