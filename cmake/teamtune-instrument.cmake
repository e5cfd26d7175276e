# Instruments a project's targets once all of them are known. The folder with teamtune's Kokkos_Core.hpp must come before
# Kokkos's own on the include path, and linking a target cannot put it there.
include_guard(GLOBAL)
cmake_policy(VERSION 3.19...3.25)
include("${CMAKE_CURRENT_LIST_DIR}/teamtune-project.cmake")

# The tables of lines, by which teamtune tells where a kernel stands. This would lower a -g that the project has.
function(_teamtune_add_lines target condition)
  string(TOUPPER "${CMAKE_BUILD_TYPE}" type)
  get_target_property(options ${target} COMPILE_OPTIONS)
  if(CMAKE_CONFIGURATION_TYPES OR " ${CMAKE_CXX_FLAGS} ${CMAKE_CXX_FLAGS_${type}} ${options}" MATCHES "[ ;:]-g")
    return()
  endif()
  target_compile_options(${target} BEFORE PRIVATE "$<$<AND:${condition},$<COMPILE_LANGUAGE:CXX,HIP>>:-g1>"
    "$<$<AND:${condition},$<COMPILE_LANG_AND_ID:CUDA,NVIDIA>>:-Xcompiler=-g1>")
endfunction()

function(_teamtune_instrument_linked)
  get_property(headers GLOBAL PROPERTY teamtune_instrument_headers)
  _teamtune_targets_in("${CMAKE_SOURCE_DIR}" targets)
  foreach(target IN LISTS targets)
    set(is_linked "$<BOOL:$<TARGET_PROPERTY:TEAMTUNE_INSTRUMENTED>>")
    target_include_directories(${target} BEFORE PRIVATE "$<${is_linked}:${headers}>")
    _teamtune_add_lines(${target} "${is_linked}")
  endforeach()
endfunction()

# For those that link teamtune::instrument, also through another target.
function(teamtune_instrument_linked_targets headers)
  get_target_property(target teamtune::instrument ALIASED_TARGET)
  if(NOT target)
    set(target teamtune::instrument)
  endif()
  set_target_properties(${target} PROPERTIES INTERFACE_TEAMTUNE_INSTRUMENTED ON COMPATIBLE_INTERFACE_BOOL TEAMTUNE_INSTRUMENTED)
  set_property(GLOBAL PROPERTY teamtune_instrument_headers "${headers}")
  cmake_language(DEFER DIRECTORY "${CMAKE_SOURCE_DIR}" CALL _teamtune_instrument_linked)
endfunction()

function(_teamtune_instrument_all)
  get_property(headers GLOBAL PROPERTY teamtune_headers)
  get_property(libraries GLOBAL PROPERTY teamtune_libraries)
  teamtune_put_first("${headers}/teamtune/instrument")
  _teamtune_targets_in("${CMAKE_SOURCE_DIR}" targets)
  foreach(target IN LISTS targets)
    target_include_directories(${target} SYSTEM PRIVATE "${headers}")
    target_compile_definitions(${target} PRIVATE TEAMTUNE_LINKED)
    _teamtune_add_lines(${target} 1)
    # By property, which goes with either form of target_link_libraries, and as files, which a project can export.
    set_property(TARGET ${target} APPEND PROPERTY LINK_LIBRARIES ${libraries})
    get_target_property(type ${target} TYPE)
    if(type MATCHES "^(STATIC|OBJECT)")
      set_property(TARGET ${target} APPEND PROPERTY INTERFACE_LINK_LIBRARIES ${libraries})
    endif()
  endforeach()
endfunction()

# For every target. `headers` is teamtune's include folder, and the other arguments are the files of its libraries.
function(teamtune_instrument_all_targets headers)
  set_property(GLOBAL PROPERTY teamtune_headers "${headers}")
  set_property(GLOBAL PROPERTY teamtune_libraries ${ARGN} -ldl -lpthread)
  cmake_language(DEFER DIRECTORY "${CMAKE_SOURCE_DIR}" CALL _teamtune_instrument_all)
endfunction()
