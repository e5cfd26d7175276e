find_package(GTest REQUIRED)
find_package(Python3 REQUIRED COMPONENTS Interpreter)
include(GoogleTest)

file(GLOB sources CONFIGURE_DEPENDS tuner/*.cpp)
add_executable(tuner_tests ${sources})
teamtune_plain_program(tuner_tests teamtune_runtime)
target_compile_options(tuner_tests PRIVATE -O0)
target_link_libraries(tuner_tests PRIVATE teamtune_sparse teamtune_recorded GTest::gmock_main)
gtest_discover_tests(tuner_tests DISCOVERY_MODE PRE_TEST)

# The kinds' rules, on devices that are described.
file(GLOB sources CONFIGURE_DEPENDS bench/*.cpp)
add_executable(bench_tests ${sources})
teamtune_plain_program(bench_tests teamtune::bench)
target_compile_options(bench_tests PRIVATE -O0)
target_link_libraries(bench_tests PRIVATE MPI::MPI_CXX GTest::gmock_main)
gtest_discover_tests(bench_tests DISCOVERY_MODE PRE_TEST PROPERTIES LABELS mpi)

add_library(test_library SHARED library/library.cpp)
target_compile_definitions(test_library PRIVATE VERSION=1)
add_library(rebuilt_library SHARED library/library.cpp)
target_compile_definitions(rebuilt_library PRIVATE VERSION=2)
set_target_properties(rebuilt_library PROPERTIES OUTPUT_NAME test_library LIBRARY_OUTPUT_DIRECTORY rebuilt)

foreach(preloaded IN ITEMS costly_pow described_node ended_with_mpi late_finalize nfs simulated_clock yielding)
  add_library(${preloaded} SHARED library/${preloaded}.cpp)
  teamtune_warnings(${preloaded})
  target_link_libraries(${preloaded} PRIVATE ${CMAKE_DL_LIBS})
endforeach()
# These are loaded into every shell and compiler too.
foreach(preloaded IN ITEMS costly_pow late_finalize simulated_clock yielding)
  target_compile_options(${preloaded} PRIVATE -fno-sanitize=all -fno-exceptions -U_FORTIFY_SOURCE)
  target_link_options(${preloaded} PRIVATE -fno-sanitize=all LINKER:--as-needed)
endforeach()

add_executable(spend library/spend.cpp)
teamtune_warnings(spend)

# The whole program again, with workloads that use every part of the API or misbehave on purpose.
file(GLOB sources CONFIGURE_DEPENDS workloads/*.cpp)
add_executable(test_workloads ${sources})
teamtune_kernel_target(test_workloads)
set_target_properties(test_workloads PROPERTIES UNITY_BUILD ${TEAMTUNE_UNITY} UNITY_BUILD_BATCH_SIZE 0)
target_include_directories(test_workloads PRIVATE ${PROJECT_SOURCE_DIR}/kernels)
teamtune_internals(test_workloads)
target_link_libraries(test_workloads PRIVATE teamtune::main test_library)

add_executable(application apply/application.cpp)
teamtune_warnings(application)
target_link_libraries(application PRIVATE teamtune::apply)

add_executable(per_thread apply/per_thread.cpp)
teamtune_warnings(per_thread)
target_link_libraries(per_thread PRIVATE teamtune::apply)

add_executable(apply_kinds apply/kinds.cpp)
teamtune_warnings(apply_kinds)
target_link_libraries(apply_kinds PRIVATE teamtune::apply)

add_executable(walks apply/walks.cpp)
teamtune_warnings(walks)
target_link_libraries(walks PRIVATE teamtune::apply)

add_executable(online apply/online.cpp)
teamtune_warnings(online)
target_link_libraries(online PRIVATE teamtune::apply)

file(GLOB sources CONFIGURE_DEPENDS sites/*.cpp)
add_executable(sites ${sources})
teamtune_warnings(sites)
target_link_libraries(sites PRIVATE teamtune::apply MPI::MPI_CXX)

file(GLOB sources CONFIGURE_DEPENDS instrumented/*.cpp)
foreach(program IN ITEMS unedited instrumented)
  add_executable(${program} ${sources})
  teamtune_warnings(${program})
  set_target_properties(${program} PROPERTIES UNITY_BUILD ${TEAMTUNE_UNITY} UNITY_BUILD_BATCH_SIZE 0)
  target_link_libraries(${program} PRIVATE Kokkos::kokkos)
endforeach()
target_link_libraries(instrumented PRIVATE teamtune::instrument)

# test_standalone.py builds it again, against exports.
add_executable(shapes standalone/shapes.cpp)
teamtune_warnings(shapes)
target_link_libraries(shapes PRIVATE teamtune::instrument Kokkos::kokkos)
add_executable(beside standalone/beside.cpp)
teamtune_warnings(beside)
target_link_libraries(beside PRIVATE teamtune::apply)

add_executable(plain plain/plain.cpp)
teamtune_warnings(plain)
target_link_libraries(plain PRIVATE Kokkos::kokkos MPI::MPI_CXX)

add_executable(exchanges exchange/exchanges.cpp)
teamtune_warnings(exchanges)
target_link_libraries(exchanges PRIVATE teamtune::apply MPI::MPI_CXX)

add_executable(other_calls exchange/other_calls.cpp)
teamtune_warnings(other_calls)
target_link_libraries(other_calls PRIVATE MPI::MPI_CXX)

foreach(preloaded IN ITEMS faulty_rules other_tool timed_rules)
  add_library(${preloaded} SHARED library/${preloaded}.cpp)
  teamtune_warnings(${preloaded})
  target_link_libraries(${preloaded} PRIVATE MPI::MPI_CXX)
endforeach()

# Alone, with another tool's wrappers inside, and linked to that tool's library.
add_library(mpi_calls_code OBJECT plain/mpi_calls.cpp)
teamtune_warnings(mpi_calls_code)
target_link_libraries(mpi_calls_code PUBLIC MPI::MPI_CXX)
add_executable(mpi_calls)
add_executable(mpi_calls_with_tool library/other_tool.cpp)
add_executable(mpi_calls_beside_tool)
target_link_libraries(mpi_calls_beside_tool PRIVATE other_tool)
foreach(program IN ITEMS mpi_calls mpi_calls_with_tool mpi_calls_beside_tool)
  target_link_libraries(${program} PRIVATE mpi_calls_code)
endforeach()

add_executable(claimed_times gate/claimed_times.cpp)
teamtune_warnings(claimed_times)
target_link_libraries(claimed_times PRIVATE benchmark::benchmark)

add_executable(ranked_suite gate/ranked_suite.cpp)
teamtune_warnings(ranked_suite)
target_link_libraries(ranked_suite PRIVATE benchmark::benchmark MPI::MPI_CXX)

add_executable(file_calls files/file_calls.cpp)
teamtune_warnings(file_calls)
target_link_libraries(file_calls PRIVATE ${CMAKE_DL_LIBS})

add_executable(shared_file files/shared_file.cpp)
teamtune_warnings(shared_file)
target_link_libraries(shared_file PRIVATE MPI::MPI_CXX)

# What scripts/test-mpi builds and runs.
add_custom_target(mpi_tests DEPENDS teamtune test_workloads bench_tests exchanges other_calls halo ring_shift yielding
  ended_with_mpi simulated_clock spend faulty_rules timed_rules ranked_suite mpi_calls mpi_calls_with_tool mpi_calls_beside_tool
  described_node late_finalize sites)
set(mpi_scripts test_exchange_sites test_hosts test_hosts_mpi test_mpi test_mpi_rules test_profile_mpi)

file(GLOB scripts CONFIGURE_DEPENDS cli/test_*.py)
foreach(script IN LISTS scripts)
  cmake_path(GET script STEM name)
  add_test(NAME cli.${name} COMMAND Python3::Interpreter -B -m pytest -q -rs -p no:cacheprovider ${script})
  set_tests_properties(cli.${name} PROPERTIES TIMEOUT 900
    ENVIRONMENT "TEAMTUNE_BUILD=${PROJECT_BINARY_DIR};TEAMTUNE_MPIEXEC=${MPIEXEC_EXECUTABLE};CXXFLAGS=${CMAKE_CXX_FLAGS}")
  if(name MATCHES "^test_hosts")
    set_tests_properties(cli.${name} PROPERTIES SKIP_REGULAR_EXPRESSION "test hosts need")
  endif()
  if(name IN_LIST mpi_scripts)
    set_tests_properties(cli.${name} PROPERTIES LABELS mpi)
  endif()
endforeach()
# It goes first, so that the others fill its waits.
set_tests_properties(cli.test_slurm PROPERTIES COST 100)
