# Puts this export first on the include path of every target of a project. Give CMake this option:
#
#   -DCMAKE_PROJECT_INCLUDE=DIR/standalone.cmake
#
# or add this line to the top CMakeLists.txt, after project():
#
#   include(DIR/standalone.cmake)
include_guard(GLOBAL)
if(CMAKE_VERSION VERSION_LESS 3.19)
  message(FATAL_ERROR "standalone.cmake needs CMake 3.19; with an older one, put the folder `include` beside it first on the include path")
endif()

include("${CMAKE_CURRENT_LIST_DIR}/teamtune-project.cmake")
set_property(GLOBAL PROPERTY teamtune_standalone_headers "${CMAKE_CURRENT_LIST_DIR}/include")
function(_teamtune_put_standalone_first)
  get_property(headers GLOBAL PROPERTY teamtune_standalone_headers)
  teamtune_put_first("${headers}")
endfunction()
cmake_language(DEFER DIRECTORY "${CMAKE_SOURCE_DIR}" CALL _teamtune_put_standalone_first)
