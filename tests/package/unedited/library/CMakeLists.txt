project(library LANGUAGES CXX)

# As with a Kokkos in the project's tree, its headers come by -I, and before those of anything that is linked later.
add_library(library STATIC library.cpp)
set_target_properties(Kokkos::kokkoscore PROPERTIES IMPORTED_NO_SYSTEM ON)
target_link_libraries(library PUBLIC Kokkos::kokkos)

if(teamtune_ROOT)
  find_package(teamtune REQUIRED COMPONENTS instrument)
  target_link_libraries(library PUBLIC teamtune::instrument)
endif()
