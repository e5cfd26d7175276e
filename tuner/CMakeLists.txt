file(GLOB sources CONFIGURE_DEPENDS src/journal/*.cpp src/measure/*.cpp src/search/*.cpp src/support/*.cpp src/table/*.cpp
  ../compat/*.cpp)
add_library(teamtune_tuner STATIC ${sources})
add_library(teamtune::tuner ALIAS teamtune_tuner)
teamtune_plain_target(teamtune_tuner)
target_include_directories(teamtune_tuner PUBLIC $<BUILD_INTERFACE:${CMAKE_CURRENT_SOURCE_DIR}/include> PRIVATE src ../compat)
target_link_libraries(teamtune_tuner PRIVATE Threads::Threads $<BUILD_INTERFACE:Boost::headers>)
# The search spends its time in loops that GCC vectorises only at this level.
set_source_files_properties(src/search/gaussian_process.cpp PROPERTIES COMPILE_OPTIONS $<$<CONFIG:Release>:-O3>)

# What reads recorded runs. Apart, because it links zlib, which applications should not have to.
file(GLOB sources CONFIGURE_DEPENDS src/compare/*.cpp src/recorded/*.cpp)
add_library(teamtune_recorded STATIC ${sources})
teamtune_unhurried_target(teamtune_recorded)
target_include_directories(teamtune_recorded PRIVATE src)
target_link_libraries(teamtune_recorded PUBLIC teamtune::tuner PRIVATE ZLIB::ZLIB)
