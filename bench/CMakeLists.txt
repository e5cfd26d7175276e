# Only sources that include Kokkos go through a GPU compiler. They belong to the library itself, and all others to its
# object library, NAME_plain.
foreach(name IN ITEMS apply bench)
  add_library(teamtune_${name}_plain OBJECT)
  teamtune_plain_target(teamtune_${name}_plain)
  target_include_directories(teamtune_${name}_plain PRIVATE include src ../tuner/src)
  target_link_libraries(teamtune_${name}_plain PRIVATE teamtune::tuner)

  add_library(teamtune_${name} STATIC $<TARGET_OBJECTS:teamtune_${name}_plain>)
  add_library(teamtune::${name} ALIAS teamtune_${name})
  teamtune_warnings(teamtune_${name})
  target_include_directories(teamtune_${name} PUBLIC $<BUILD_INTERFACE:${CMAKE_CURRENT_SOURCE_DIR}/include> PRIVATE src)
endforeach()

# Its one timed loop, in BoundExchange, is only a series of calls.
target_compile_options(teamtune_bench_plain PRIVATE $<$<CONFIG:Release>:-O1>)

# What applications link. They tune their own sites, and so take those parts of a worker that need no MPI.
file(GLOB sources CONFIGURE_DEPENDS src/apply/*.cpp src/site/*.cpp)
set(for_applications kinds/config kinds/declare kinds/kernel_experiment kinds/pasting kinds/space kinds/workload
  plan/axis_lists plan/entry_here plan/site_plan
  platform/build_digest platform/build_facts platform/cgroup platform/cpu_wait platform/host platform/memory platform/sharing
  worker/agenda worker/conditions worker/fault_note worker/leader worker/tuning_plan worker/watchdog worker/watched_experiment)
list(TRANSFORM for_applications REPLACE ".+" "${CMAKE_CURRENT_SOURCE_DIR}/src/\\0.cpp")
target_sources(teamtune_apply_plain PRIVATE ${sources} ${for_applications})
target_link_libraries(teamtune_apply_plain PRIVATE Boost::headers)
target_sources(teamtune_apply PRIVATE src/platform/raw_memory.cpp src/platform/runtime.cpp)
target_compile_features(teamtune_apply PUBLIC cxx_std_17)
target_link_libraries(teamtune_apply PUBLIC teamtune::tuner Kokkos::kokkos PRIVATE ${CMAKE_DL_LIBS})

# What measures.
file(GLOB sources CONFIGURE_DEPENDS src/cli/*.cpp src/output/*.cpp src/plan/*.cpp src/supervisor/*.cpp src/worker/*.cpp)
list(FILTER sources EXCLUDE REGEX "/main.cpp$")
list(REMOVE_ITEM sources ${for_applications})
target_sources(teamtune_bench_plain PRIVATE ${sources} src/kinds/findings.cpp src/platform/control_variables.cpp src/platform/guardian.cpp
  src/platform/launcher.cpp src/platform/placement.cpp src/platform/process.cpp src/platform/topology.cpp src/platform/world.cpp)
target_sources(teamtune_bench PRIVATE src/kinds/register.cpp)
set(teamtune_tool_folder lib/teamtune)
cmake_path(RELATIVE_PATH CMAKE_INSTALL_FULL_LIBDIR BASE_DIRECTORY ${CMAKE_INSTALL_FULL_BINDIR} OUTPUT_VARIABLE relative_libraries)
configure_file(src/platform/configured.hpp.in generated/platform/configured.hpp @ONLY)
target_include_directories(teamtune_bench_plain PRIVATE ${CMAKE_CURRENT_BINARY_DIR}/generated)
target_link_libraries(teamtune_bench_plain PRIVATE teamtune_plots MPI::MPI_CXX CLI11::CLI11 Boost::headers benchmark::benchmark hwloc::hwloc ZLIB::ZLIB)
target_include_directories(teamtune_bench_plain SYSTEM PRIVATE ${TOMLPLUSPLUS_INCLUDE_DIR})
target_compile_features(teamtune_bench PUBLIC cxx_std_20)
target_link_libraries(teamtune_bench PUBLIC teamtune::apply MPI::MPI_CXX PRIVATE teamtune_plots teamtune_recorded benchmark::benchmark hwloc::hwloc ZLIB::ZLIB
  ${CMAKE_DL_LIBS})

# What runs a program as it stands.
file(GLOB sources CONFIGURE_DEPENDS src/profile/*.cpp src/results/*.cpp src/rules/*.cpp)
target_sources(teamtune_bench_plain PRIVATE ${sources} src/platform/command_line.cpp src/platform/figure.cpp src/platform/units.cpp src/platform/reading.cpp src/platform/tools.cpp
  src/platform/transcript.cpp src/platform/descendants.cpp src/platform/inherited_files.cpp src/platform/private_files.cpp src/platform/private_folder.cpp
  src/platform/run_tree.cpp src/platform/saved_files.cpp)

# Each kind adds its own sources to those four targets.
file(GLOB kinds CONFIGURE_DEPENDS src/kinds/*/sources.cmake)
foreach(kind IN LISTS kinds)
  cmake_path(GET kind PARENT_PATH here)
  include(${kind})
endforeach()

add_subdirectory(tool)

add_library(teamtune_main STATIC src/cli/main.cpp)
add_library(teamtune::main ALIAS teamtune_main)
teamtune_warnings(teamtune_main)
target_link_libraries(teamtune_main PUBLIC teamtune::bench)
