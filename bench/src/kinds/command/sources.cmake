target_sources(teamtune_bench_plain PRIVATE ${here}/experiment.cpp ${here}/rule.cpp ${here}/space.cpp)
