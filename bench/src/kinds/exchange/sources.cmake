# Sites need no MPI here, since an application's header makes their calls.
set(for_sites ${here}/rehearsal.cpp ${here}/site.cpp ${here}/stand_ins.cpp ${here}/variant.cpp)
target_sources(teamtune_apply_plain PRIVATE ${for_sites})
file(GLOB sources CONFIGURE_DEPENDS ${here}/*.cpp)
list(REMOVE_ITEM sources ${for_sites})
target_sources(teamtune_bench_plain PRIVATE ${sources})
