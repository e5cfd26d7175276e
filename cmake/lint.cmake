# For the lint preset only. clang-tidy spends half a minute on the library headers of any file, however short, so the
# small programs of a folder are checked as one file, in which each `main` has a name of its own.

function(teamtune_lint_together name)
  add_library(${name} OBJECT EXCLUDE_FROM_ALL)
  set_target_properties(${name} PROPERTIES UNITY_BUILD_UNIQUE_ID UNIQUE_NAME)
  target_compile_definitions(${name} PRIVATE main=UNIQUE_NAME)
  teamtune_warnings(${name})
  # Only a real main may end without a return.
  target_compile_options(${name} PRIVATE -Wno-return-type)
  foreach(program IN LISTS ARGN)
    set_target_properties(${program} PROPERTIES EXPORT_COMPILE_COMMANDS OFF)
    get_target_property(folder ${program} SOURCE_DIR)
    get_target_property(sources ${program} SOURCES)
    list(TRANSFORM sources PREPEND ${folder}/ REGEX "^[^/]")
    target_sources(${name} PRIVATE ${sources})
    foreach(property IN ITEMS COMPILE_DEFINITIONS INCLUDE_DIRECTORIES LINK_LIBRARIES)
      get_property(values TARGET ${program} PROPERTY ${property})
      set_property(TARGET ${name} APPEND PROPERTY ${property} ${values})
    endforeach()
  endforeach()
endfunction()

get_directory_property(examples DIRECTORY examples BUILDSYSTEM_TARGETS)
teamtune_lint_together(lint_examples ${examples})
teamtune_lint_together(lint_benchmarks mpi_overhead nearest_loss profile_overhead site_overhead tuner_overhead gate_subject
  history_calibration)
teamtune_lint_together(lint_applications application apply_kinds beside per_thread sites plain claimed_times)

# A standalone export's parts, before they are joined, with a program that has every kind of site.
set(overlay ${PROJECT_BINARY_DIR}/standalone)
file(GLOB parts CONFIGURE_DEPENDS standalone/parts/detail/*.hpp)
foreach(part IN LISTS parts)
  cmake_path(GET part FILENAME name)
  file(CONFIGURE OUTPUT ${overlay}/teamtune/detail/${name} CONTENT "#include \"@part@\"\n" @ONLY)
endforeach()
file(CONFIGURE OUTPUT ${overlay}/teamtune_standalone/winners.hpp CONTENT [[
namespace teamtune::detail {
inline constexpr Winner winners[] = {{{"option", nullptr, 0, 0, {Likeness::teams, false, sizeof(int)}}}, {}};
}
]])
add_library(lint_standalone OBJECT EXCLUDE_FROM_ALL tests/standalone/shapes.cpp)
teamtune_warnings(lint_standalone)
target_include_directories(lint_standalone PRIVATE ${overlay} include bench tuner)
target_link_libraries(lint_standalone PRIVATE Kokkos::kokkos)
set_target_properties(shapes PROPERTIES EXPORT_COMPILE_COMMANDS OFF)

file(CONFIGURE OUTPUT ${overlay}/blocks.inc CONTENT "compare({}, {}, label != nullptr);\n")
target_sources(lint_standalone PRIVATE tests/standalone/pasted.cpp)
set_target_properties(lint_standalone PROPERTIES UNITY_BUILD OFF)
