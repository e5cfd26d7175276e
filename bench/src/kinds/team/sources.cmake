target_sources(teamtune_apply_plain PRIVATE ${here}/config.cpp ${here}/cpp.cpp ${here}/kind.cpp ${here}/resolve.cpp ${here}/site.cpp
  ${here}/space.cpp ${here}/workload.cpp)
