file(GLOB sources CONFIGURE_DEPENDS ${here}/*.cpp)
target_sources(teamtune_bench_plain PRIVATE ${sources})
