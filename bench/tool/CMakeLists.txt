# What is loaded into an unmodified program. None of it links Kokkos or MPI, so each file serves any version of either.

function(teamtune_tool_code target)
  teamtune_warnings(${target})
  target_include_directories(${target} PRIVATE ../src)
  # A sanitizer's runtime cannot be loaded into a program that was built without it.
  target_compile_options(${target} PRIVATE -fno-sanitize=all)
  if(CMAKE_CXX_COMPILER MATCHES "nvcc_wrapper$")
    target_compile_options(${target} PRIVATE --host-only)
  endif()
endfunction()

function(teamtune_tool name)
  add_library(teamtune_${name} MODULE ${ARGN})
  set_target_properties(teamtune_${name} PROPERTIES LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/${teamtune_tool_folder})
  target_link_options(teamtune_${name} PRIVATE LINKER:--version-script=${CMAKE_CURRENT_SOURCE_DIR}/exports.map LINKER:--as-needed)
  target_link_libraries(teamtune_${name} PRIVATE ${CMAKE_DL_LIBS})
  add_dependencies(teamtune_bench teamtune_${name})
endfunction()

add_library(teamtune_rows OBJECT rows.cpp)
add_library(teamtune_callbacks OBJECT callbacks.cpp device.cpp spans.cpp)
teamtune_tool(kokkos $<TARGET_OBJECTS:teamtune_callbacks> $<TARGET_OBJECTS:teamtune_rows>)
teamtune_tool(mpi mpi.cpp $<TARGET_OBJECTS:teamtune_rows>)
teamtune_tool(preload preload.cpp)
teamtune_tool(one_writer one_writer.cpp)
foreach(name IN ITEMS rows callbacks mpi preload one_writer)
  teamtune_tool_code(teamtune_${name})
endforeach()
foreach(name IN ITEMS kokkos mpi preload one_writer)
  target_link_options(teamtune_${name} PRIVATE -fno-sanitize=all)
endforeach()

teamtune_tool(hooks hooks.cpp hook_search.cpp hook_switch.cpp $<TARGET_OBJECTS:teamtune_answers> $<TARGET_OBJECTS:teamtune_callbacks>
  $<TARGET_OBJECTS:teamtune_rows>)
teamtune_unhurried_target(teamtune_hooks)
target_include_directories(teamtune_hooks PRIVATE ../src ${PROJECT_SOURCE_DIR}/tuner/src)
target_link_libraries(teamtune_hooks PRIVATE teamtune::tuner)
