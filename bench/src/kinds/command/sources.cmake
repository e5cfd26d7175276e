target_sources(teamtune_bench_plain PRIVATE ${here}/experiment.cpp ${here}/figure_check.cpp ${here}/rule.cpp ${here}/space.cpp)
