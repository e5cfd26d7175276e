file(GLOB sources CONFIGURE_DEPENDS src/*.cpp)
add_library(teamtune_tuner STATIC ${sources})
add_library(teamtune::tuner ALIAS teamtune_tuner)
teamtune_plain_target(teamtune_tuner)
target_include_directories(teamtune_tuner PUBLIC $<BUILD_INTERFACE:${CMAKE_CURRENT_SOURCE_DIR}/include>)
target_compile_features(teamtune_tuner PUBLIC cxx_std_20)
target_link_libraries(teamtune_tuner PRIVATE fmt::fmt nlohmann_json::nlohmann_json Boost::headers ZLIB::ZLIB)
# The search spends its time in loops that GCC vectorises only at this level.
set_source_files_properties(src/gaussian_process.cpp PROPERTIES COMPILE_OPTIONS $<$<CONFIG:Release>:-O3>)
