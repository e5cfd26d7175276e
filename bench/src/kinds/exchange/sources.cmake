file(GLOB sources CONFIGURE_DEPENDS ${here}/*.cpp)
list(REMOVE_ITEM sources ${here}/register.cpp)
target_sources(teamtune_bench_plain PRIVATE ${sources})
target_sources(teamtune_bench PRIVATE ${here}/register.cpp)
