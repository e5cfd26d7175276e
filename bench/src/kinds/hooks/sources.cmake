# The supervisor and the library in the application share this.
add_library(teamtune_answers OBJECT ${here}/answers.cpp)
teamtune_unhurried_target(teamtune_answers)
target_include_directories(teamtune_answers PRIVATE src)
target_link_libraries(teamtune_answers PRIVATE teamtune::tuner)
target_sources(teamtune_bench PRIVATE $<TARGET_OBJECTS:teamtune_answers>)
