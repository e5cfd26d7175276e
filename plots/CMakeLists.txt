include(assets.cmake)

file(GLOB sources CONFIGURE_DEPENDS src/*.cpp)
add_library(teamtune_plots STATIC ${sources} ${CMAKE_CURRENT_BINARY_DIR}/assets.cpp)
teamtune_unhurried_target(teamtune_plots)
target_include_directories(teamtune_plots PUBLIC $<BUILD_INTERFACE:${CMAKE_CURRENT_SOURCE_DIR}/include> PRIVATE src)
target_link_libraries(teamtune_plots PUBLIC teamtune_recorded)
