# Only src/kokkos includes Kokkos, so only it goes through a GPU compiler.
file(GLOB kokkos_sources CONFIGURE_DEPENDS src/kokkos/*.cpp)
file(GLOB_RECURSE plain_sources CONFIGURE_DEPENDS src/*.cpp)
list(REMOVE_ITEM plain_sources ${kokkos_sources} ${CMAKE_CURRENT_SOURCE_DIR}/src/cli/main.cpp)
set(plain_libraries fmt::fmt nlohmann_json::nlohmann_json CLI11::CLI11 benchmark::benchmark)

add_library(teamtune_driver OBJECT ${plain_sources})
teamtune_plain_target(teamtune_driver)
target_include_directories(teamtune_driver PRIVATE include src)
target_compile_definitions(teamtune_driver PRIVATE TEAMTUNE_VERSION="${PROJECT_VERSION}" TEAMTUNE_MPIEXEC="${MPIEXEC_EXECUTABLE}")
target_link_libraries(teamtune_driver PRIVATE teamtune::tuner MPI::MPI_CXX ${plain_libraries})

add_library(teamtune_bench STATIC ${kokkos_sources} $<TARGET_OBJECTS:teamtune_driver>)
add_library(teamtune::bench ALIAS teamtune_bench)
teamtune_kernel_target(teamtune_bench)
target_include_directories(teamtune_bench PUBLIC $<BUILD_INTERFACE:${CMAKE_CURRENT_SOURCE_DIR}/include> PRIVATE src)
target_link_libraries(teamtune_bench PUBLIC teamtune::tuner Kokkos::kokkos MPI::MPI_CXX PRIVATE fmt::fmt benchmark::benchmark)

add_library(teamtune_main STATIC src/cli/main.cpp)
add_library(teamtune::main ALIAS teamtune_main)
teamtune_warnings(teamtune_main)
target_link_libraries(teamtune_main PUBLIC teamtune::bench)
