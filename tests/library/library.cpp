// A shared library of test_workloads. It is built twice, with another VERSION.

extern "C" int test_library_version() { return VERSION; }

// With this it can also stand for a user's Kokkos tool. Kokkos 5 refuses one that has no such function.
extern "C" void kokkosp_finalize_library() {}
