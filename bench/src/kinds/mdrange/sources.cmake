target_sources(teamtune_apply_plain PRIVATE ${here}/kind.cpp ${here}/resolve.cpp ${here}/site.cpp ${here}/space.cpp)
