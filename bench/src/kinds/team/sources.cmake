target_sources(teamtune_apply_plain PRIVATE ${here}/config.cpp ${here}/resolve.cpp ${here}/space.cpp ${here}/workload.cpp)
target_sources(teamtune_bench_plain PRIVATE ${here}/cpp.cpp ${here}/kind.cpp)
