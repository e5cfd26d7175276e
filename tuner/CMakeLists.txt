file(GLOB sources CONFIGURE_DEPENDS journal/*.cpp measure/*.cpp search/*.cpp support/*.cpp table/*.cpp)
add_library(teamtune_tuner STATIC ${sources})
teamtune_plain_target(teamtune_tuner)
target_include_directories(teamtune_tuner PUBLIC $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include>)
target_link_libraries(teamtune_tuner PRIVATE Threads::Threads $<BUILD_INTERFACE:Boost::headers>)
# The search spends its time in loops that GCC vectorises only at this level.
set_source_files_properties(search/gaussian_process.cpp PROPERTIES COMPILE_OPTIONS $<$<CONFIG:Release>:-O3>)
# A large table is read in half the time when GCC may inline more than it does by itself.
set_source_files_properties(support/json_parser.cpp table/entry_reader.cpp PROPERTIES COMPILE_OPTIONS
  "$<$<AND:$<CONFIG:Release>,$<CXX_COMPILER_ID:GNU>>:-O3;--param=inline-unit-growth=200;--param=max-inline-insns-single=300>")
include(table/exported_header.cmake)

# What reads recorded runs. Apart, because it links zlib, which applications should not have to.
file(GLOB sources CONFIGURE_DEPENDS compare/*.cpp history/*.cpp recorded/*.cpp)
add_library(teamtune_recorded STATIC ${sources})
teamtune_unhurried_target(teamtune_recorded)
target_link_libraries(teamtune_recorded PUBLIC teamtune_tuner PRIVATE ZLIB::ZLIB $<BUILD_INTERFACE:Boost::headers>)
