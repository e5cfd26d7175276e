# What is loaded into an unmodified program. None of it links Kokkos or MPI, so each file serves any version of either.

function(teamtune_tool_code target)
  teamtune_warnings(${target})
  target_include_directories(${target} PRIVATE . .. ${PROJECT_SOURCE_DIR}/include ${PROJECT_SOURCE_DIR}/tuner)
  # A sanitizer's runtime cannot be loaded into a program that was built without it.
  target_compile_options(${target} PRIVATE -fno-sanitize=all)
  if(CMAKE_CXX_COMPILER MATCHES "nvcc_wrapper$")
    target_compile_options(${target} PRIVATE --host-only)
  endif()
endfunction()

function(teamtune_tool name)
  cmake_parse_arguments(PARSE_ARGV 1 tool "" EXPORTS "")
  if(NOT tool_EXPORTS)
    set(tool_EXPORTS exports.map)
  endif()
  add_library(teamtune_${name} MODULE ${tool_UNPARSED_ARGUMENTS})
  teamtune_tool_code(teamtune_${name})
  set_target_properties(teamtune_${name} PROPERTIES LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/${teamtune_tool_folder})
  target_link_options(teamtune_${name} PRIVATE -fno-sanitize=all LINKER:--version-script=${CMAKE_CURRENT_SOURCE_DIR}/${tool_EXPORTS} LINKER:--as-needed)
  target_link_libraries(teamtune_${name} PRIVATE ${CMAKE_DL_LIBS})
  add_dependencies(teamtune_bench teamtune_${name})
endfunction()

find_package(Threads REQUIRED)
add_library(teamtune_rows OBJECT rows.cpp)
teamtune_tool_code(teamtune_rows)
teamtune_tool(kokkos callbacks.cpp device.cpp fences.cpp launch_place.cpp launches.cpp memory.cpp regions.cpp spans.cpp
  timed.cpp watch.cpp ../platform/device_clock.cpp ../platform/gpu_driver.cpp $<TARGET_OBJECTS:teamtune_rows>)
target_link_libraries(teamtune_kokkos PRIVATE Threads::Threads)
teamtune_tool(mpi mpi/absent.cpp mpi/call.cpp mpi/library.cpp mpi/wrappers.cpp $<TARGET_OBJECTS:teamtune_rows>)
teamtune_tool(gpu gpu/runtime.cpp gpu/wrappers.cpp EXPORTS gpu/exports.map)
foreach(name IN ITEMS gpu kokkos mpi)
  set_target_properties(teamtune_${name} PROPERTIES UNITY_BUILD ${TEAMTUNE_UNITY} UNITY_BUILD_BATCH_SIZE 0)
  # So that calls within the library may be inlined.
  target_compile_options(teamtune_${name} PRIVATE -fno-semantic-interposition)
endforeach()
teamtune_tool(preload preload.cpp)
teamtune_tool(one_writer one_writer.cpp)

file(GLOB sources CONFIGURE_DEPENDS view/*.cpp)
add_library(teamtune_view_code OBJECT ${sources})
teamtune_tool_code(teamtune_view_code)
# It is loaded into every process of a run, so it does without the C++ library. Its dlopen needs a tail call in any build.
target_compile_options(teamtune_view_code PRIVATE -O2 -fno-exceptions -U_GLIBCXX_ASSERTIONS -U_FORTIFY_SOURCE)
set_target_properties(teamtune_view_code PROPERTIES CXX_VISIBILITY_PRESET hidden UNITY_BUILD ${TEAMTUNE_UNITY} UNITY_BUILD_BATCH_SIZE 0)
teamtune_tool(view $<TARGET_OBJECTS:teamtune_view_code> EXPORTS view/exports.map)
# The same code for a run without a view. It replaces only the functions that start a program.
teamtune_tool(courier $<TARGET_OBJECTS:teamtune_view_code> EXPORTS view/courier.map)
foreach(name IN ITEMS view courier)
  target_link_options(teamtune_${name} PRIVATE LINKER:-Bsymbolic)
endforeach()

add_executable(teamtune_agent agent.cpp $<TARGET_OBJECTS:teamtune_on_host>)
teamtune_unhurried_target(teamtune_agent)
set_target_properties(teamtune_agent PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/${teamtune_tool_folder})
target_link_libraries(teamtune_agent PRIVATE teamtune_tuner)
# A remote shell starts it, and so without the module that has the compiler's libraries.
include(CheckLinkerFlag)
check_linker_flag(CXX -static-libstdc++ teamtune_has_static_cxx)
target_link_options(teamtune_agent PRIVATE $<$<BOOL:${teamtune_has_static_cxx}>:-static-libstdc++ -static-libgcc>)
add_dependencies(teamtune_bench teamtune_agent)
