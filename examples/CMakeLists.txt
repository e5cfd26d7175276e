foreach(example IN ITEMS add_transposed library_call ring_shift row_norms running_sums)
  add_executable(${example} ${example}.cpp)
  teamtune_kernel_target(${example})
  target_link_libraries(${example} PRIVATE teamtune::main)
endforeach()

add_executable(cg cg.cpp)
teamtune_kernel_target(cg)
target_link_libraries(cg PRIVATE teamtune::apply MPI::MPI_CXX)

add_executable(heat heat.cpp)
teamtune_kernel_target(heat)
target_link_libraries(heat PRIVATE teamtune::apply)

add_executable(waves waves.cpp)
teamtune_kernel_target(waves)
target_link_libraries(waves PRIVATE Kokkos::kokkos MPI::MPI_CXX)

add_executable(halo halo.cpp)
teamtune_kernel_target(halo)
target_link_libraries(halo PRIVATE teamtune::apply MPI::MPI_CXX)

# The tutorial builds it as a project of its own. This target is for the linter.
add_executable(stars EXCLUDE_FROM_ALL tutorial/stars.cpp)
teamtune_kernel_target(stars)
target_link_libraries(stars PRIVATE Kokkos::kokkos)
