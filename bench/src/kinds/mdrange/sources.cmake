target_sources(teamtune_apply_plain PRIVATE ${here}/resolve.cpp)
target_sources(teamtune_bench_plain PRIVATE ${here}/kind.cpp ${here}/space.cpp)
