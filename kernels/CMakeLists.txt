file(GLOB sources CONFIGURE_DEPENDS sparse/*.cpp)
add_library(teamtune_sparse STATIC ${sources})
teamtune_plain_target(teamtune_sparse)
target_include_directories(teamtune_sparse PUBLIC ${CMAKE_CURRENT_SOURCE_DIR} ${PROJECT_SOURCE_DIR}/tuner)
target_link_libraries(teamtune_sparse PRIVATE teamtune_recorded Threads::Threads teamtune_runtime Boost::headers)

# An object library, because a linker would drop from an archive the workloads that nothing refers to.
file(GLOB sources CONFIGURE_DEPENDS team/*.cpp mdrange/*.cpp mpi/*.cpp)
add_library(teamtune_kernels OBJECT ${sources})
teamtune_kernel_target(teamtune_kernels)
# With few cores, most of the time would go into reading Kokkos again for each file. The team kernels stay apart from
# those with MPI, so that a compiler cache can serve them to a build for another library.
cmake_host_system_information(RESULT cores QUERY NUMBER_OF_LOGICAL_CORES)
if(cores LESS_EQUAL 4 AND NOT CMAKE_UNITY_BUILD)
  set_target_properties(teamtune_kernels PROPERTIES UNITY_BUILD ${TEAMTUNE_UNITY} UNITY_BUILD_MODE GROUP)
  foreach(source IN LISTS sources)
    if(source MATCHES "/team/gemv[^/]*$")
      set_source_files_properties(${source} PROPERTIES UNITY_GROUP gemv)
    elseif(source MATCHES "/team/[^/]*$")
      set_source_files_properties(${source} PROPERTIES UNITY_GROUP team)
    else()
      set_source_files_properties(${source} PROPERTIES UNITY_GROUP others)
    endif()
  endforeach()
endif()
# SYCL's driver would otherwise compile all of a file's kernels at the first launch of one, and a crash of its compiler on
# any of them would take every workload with it.
if(Kokkos_ENABLE_SYCL)
  target_link_options(teamtune_kernels INTERFACE -fsycl-device-code-split=per_kernel)
endif()
target_include_directories(teamtune_kernels PUBLIC ${CMAKE_CURRENT_SOURCE_DIR})
target_link_libraries(teamtune_kernels PUBLIC teamtune_sparse teamtune::bench)
