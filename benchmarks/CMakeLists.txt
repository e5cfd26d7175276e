# Programs that measure teamtune against its peers and its targets. None of them is a test.

if(Kokkos_ENABLE_CUDA)
  find_package(CUDAToolkit REQUIRED)
  add_executable(peers peers.cpp peers_cuda.cpp)
  target_link_libraries(peers PRIVATE CUDA::cublas CUDA::cusparse)

  add_executable(short_kernels short_kernels.cpp)
  target_link_libraries(short_kernels PRIVATE teamtune::instrument Kokkos::kokkos CUDA::cupti)
else()
  find_package(OpenBLAS CONFIG REQUIRED)
  add_executable(peers peers.cpp peers_openblas.cpp)
  target_include_directories(peers SYSTEM PRIVATE ${OpenBLAS_INCLUDE_DIRS})
  target_link_libraries(peers PRIVATE ${OpenBLAS_LIBRARIES})
endif()
teamtune_kernel_target(peers)

find_package(KokkosKernels 4.3 CONFIG QUIET HINTS ${Kokkos_ROOT})
if(KokkosKernels_FOUND)
  target_sources(peers PRIVATE peers_kokkos_kernels.cpp)
  target_compile_definitions(peers PRIVATE TEAMTUNE_HAS_KOKKOS_KERNELS)
  target_link_libraries(peers PRIVATE Kokkos::kokkoskernels)

  add_executable(solver_peer solver_peer.cpp)
  teamtune_kernel_target(solver_peer)
  target_include_directories(solver_peer PRIVATE ${PROJECT_SOURCE_DIR}/examples)
  target_link_libraries(solver_peer PRIVATE teamtune::apply Kokkos::kokkoskernels MPI::MPI_CXX)
endif()

add_executable(make_matrix make_matrix.cpp)
teamtune_plain_target(make_matrix)

# interface_costs.py compiles these itself, for the build that it is given. Here they are only kept in order.
add_executable(measured_run measured_run.cpp)
teamtune_warnings(measured_run)
add_executable(interface_asker interface_asker.cpp)
teamtune_warnings(interface_asker)
target_link_libraries(interface_asker PRIVATE teamtune::instrument Kokkos::kokkos)

add_executable(view_overhead view_overhead.cpp)
teamtune_warnings(view_overhead)

foreach(benchmark IN ITEMS mpi_overhead nearest_loss search_loss tuner_overhead)
  add_executable(${benchmark} ${benchmark}.cpp)
  teamtune_warnings(${benchmark})
endforeach()

add_executable(site_overhead site_overhead.cpp)
teamtune_warnings(site_overhead)
teamtune_internals(site_overhead)
target_link_libraries(site_overhead PRIVATE teamtune::instrument Kokkos::kokkos)

add_executable(profile_overhead profile_overhead.cpp)
teamtune_warnings(profile_overhead)
target_link_libraries(profile_overhead PRIVATE Kokkos::kokkos MPI::MPI_CXX ${CMAKE_DL_LIBS})

add_executable(gate_subject gate_subject.cpp)
teamtune_warnings(gate_subject)
target_link_libraries(gate_subject PRIVATE benchmark::benchmark)

add_executable(gate_calibration gate_calibration.cpp)
teamtune_plain_program(gate_calibration teamtune::bench)
target_link_libraries(gate_calibration PRIVATE teamtune_recorded CLI11::CLI11)
add_dependencies(gate_calibration gate_subject)

add_executable(history_calibration history_calibration.cpp)
teamtune_plain_target(history_calibration)
target_link_libraries(history_calibration PRIVATE teamtune_recorded)

foreach(benchmark IN ITEMS peers mpi_overhead nearest_loss search_loss tuner_overhead)
  teamtune_internals(${benchmark})
  target_link_libraries(${benchmark} PRIVATE teamtune_kernels)
endforeach()

add_executable(plain_collectives plain_collectives.cpp)
teamtune_warnings(plain_collectives)
target_link_libraries(plain_collectives PRIVATE MPI::MPI_CXX)

add_executable(many_sites many_sites.cpp)
teamtune_warnings(many_sites)
target_link_libraries(many_sites PRIVATE teamtune::instrument Kokkos::kokkos)
