# Only src/kokkos includes Kokkos, so only it goes through a GPU compiler. Each library has an object library for
# the rest of its sources.
function(teamtune_library name kokkos_sources plain_sources)
  add_library(teamtune_${name}_plain OBJECT ${plain_sources})
  teamtune_plain_target(teamtune_${name}_plain)
  target_include_directories(teamtune_${name}_plain PRIVATE include src)
  target_link_libraries(teamtune_${name}_plain PRIVATE teamtune::tuner)

  add_library(teamtune_${name} STATIC ${kokkos_sources} $<TARGET_OBJECTS:teamtune_${name}_plain>)
  add_library(teamtune::${name} ALIAS teamtune_${name})
  teamtune_warnings(teamtune_${name})
  target_include_directories(teamtune_${name} PUBLIC $<BUILD_INTERFACE:${CMAKE_CURRENT_SOURCE_DIR}/include> PRIVATE src)
endfunction()

file(GLOB sources CONFIGURE_DEPENDS src/*.cpp src/apply/*.cpp src/team/*.cpp)
teamtune_library(apply src/kokkos/runtime.cpp "${sources}")
target_compile_features(teamtune_apply PUBLIC cxx_std_17)
target_link_libraries(teamtune_apply PUBLIC teamtune::tuner Kokkos::kokkos)

file(GLOB sources CONFIGURE_DEPENDS src/cli/*.cpp src/mpi/*.cpp src/run/*.cpp)
list(FILTER sources EXCLUDE REGEX "/main.cpp$")
teamtune_library(bench "src/kokkos/register_mpi.cpp;src/kokkos/register_team.cpp" "${sources}")
target_compile_definitions(teamtune_bench_plain PRIVATE TEAMTUNE_VERSION="${PROJECT_VERSION}" TEAMTUNE_MPIEXEC="${MPIEXEC_EXECUTABLE}")
target_link_libraries(teamtune_bench_plain PRIVATE teamtune_plots MPI::MPI_CXX CLI11::CLI11 benchmark::benchmark)
target_compile_features(teamtune_bench PUBLIC cxx_std_20)
target_link_libraries(teamtune_bench PUBLIC teamtune::apply MPI::MPI_CXX PRIVATE teamtune_plots teamtune_recorded benchmark::benchmark)

add_library(teamtune_main STATIC src/cli/main.cpp)
add_library(teamtune::main ALIAS teamtune_main)
teamtune_warnings(teamtune_main)
target_link_libraries(teamtune_main PUBLIC teamtune::bench)
