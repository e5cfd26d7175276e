// A shared library of test_workloads. It is built twice, with another VERSION.

extern "C" int test_library_version() { return VERSION; }
