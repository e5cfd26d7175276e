target_sources(teamtune_bench_plain PRIVATE ${here}/kind.cpp)
