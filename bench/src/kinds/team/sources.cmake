target_sources(teamtune_apply_plain PRIVATE ${here}/experiment.cpp ${here}/resolve.cpp ${here}/space.cpp)
target_sources(teamtune_bench PRIVATE ${here}/register.cpp)
