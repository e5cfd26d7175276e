# Compiler settings for teamtune's own targets. None of them reaches a project that links ours.

# Intel's compiler otherwise takes liberties with NaN and infinity, which the statistics and the checks rely on.
add_compile_options($<$<CXX_COMPILER_ID:IntelLLVM>:-fp-model=precise>)

function(teamtune_warnings target)
  target_compile_options(${target} PRIVATE -Wall -Wextra $<$<BOOL:${TEAMTUNE_WERROR}>:-Werror>)
endfunction()

# Gives a target the headers that are not installed.
function(teamtune_internals target)
  target_include_directories(${target} PRIVATE ${PROJECT_SOURCE_DIR}/bench ${PROJECT_SOURCE_DIR}/tuner ${PROJECT_SOURCE_DIR}/include)
endfunction()

# For code that includes no Kokkos. It stays away from nvcc. A target compiles as one file, because most of the time goes
# into the same few headers. That is so on any number of cores, so that what builds in CI builds everywhere.
function(teamtune_plain_target target)
  teamtune_warnings(${target})
  teamtune_internals(${target})
  # Both are headers only, and so leave nothing for an installed teamtune to find.
  target_link_libraries(${target} PRIVATE $<BUILD_INTERFACE:fmt::fmt-header-only> $<BUILD_INTERFACE:nlohmann_json::nlohmann_json>)
  if(NOT CMAKE_UNITY_BUILD)
    set_target_properties(${target} PROPERTIES UNITY_BUILD ${TEAMTUNE_UNITY} UNITY_BUILD_BATCH_SIZE 0)
  endif()
  target_compile_options(${target} PRIVATE $<$<CONFIG:Release>:-O2>)
  if(CMAKE_CXX_COMPILER MATCHES "nvcc_wrapper$")
    target_compile_options(${target} PRIVATE --host-only)
  endif()
endfunction()

# The same for code that only plans, reads or waits, where compiling faster is worth more than running faster.
function(teamtune_unhurried_target target)
  teamtune_plain_target(${target})
  target_compile_options(${target} PRIVATE $<$<CONFIG:Release>:-O1>)
endfunction()

# For a plain program that needs a library with Kokkos in it. Linked in the usual way, that library would send the
# program's own sources through a GPU compiler.
function(teamtune_plain_program target library)
  teamtune_plain_target(${target})
  target_link_libraries(${target} PRIVATE teamtune_tuner $<LINK_ONLY:${library}>)
endfunction()

# For code with kernels in it.
function(teamtune_kernel_target target)
  teamtune_warnings(${target})
  target_compile_options(${target} PRIVATE $<$<BOOL:${TEAMTUNE_NATIVE}>:-march=native>)
  # With this flag, clang puts calls to an OpenMP runtime into a GPU's code.
  if(NOT (Kokkos_ENABLE_CUDA OR Kokkos_ENABLE_HIP OR Kokkos_ENABLE_SYCL))
    target_compile_options(${target} PRIVATE -fopenmp-simd)
  endif()
endfunction()
