include(CMakePackageConfigHelpers)
set(package_folder ${CMAKE_INSTALL_LIBDIR}/cmake/teamtune)

# Two sets, so that an application that only applies tables needs none of what the benchmarking side links.
foreach(name IN ITEMS tuner runtime apply instrument plots recorded bench main)
  set_target_properties(teamtune_${name} PROPERTIES EXPORT_NAME ${name})
endforeach()
install(TARGETS teamtune_tuner teamtune_runtime teamtune_apply teamtune_instrument EXPORT apply INCLUDES DESTINATION ${CMAKE_INSTALL_INCLUDEDIR})
set(export_sets apply)
if(TEAMTUNE_WORKLOADS)
  install(TARGETS teamtune_plots teamtune_recorded teamtune_bench teamtune_main EXPORT bench)
  list(APPEND export_sets bench)
endif()
foreach(set IN LISTS export_sets)
  install(EXPORT ${set} NAMESPACE teamtune:: FILE teamtune-${set}-targets.cmake DESTINATION ${package_folder})
endforeach()

set_target_properties(teamtune PROPERTIES INSTALL_RPATH_USE_LINK_PATH ON)
install(TARGETS teamtune)
install(TARGETS teamtune_agent teamtune_courier teamtune_gpu teamtune_kokkos teamtune_mpi teamtune_one_writer teamtune_preload teamtune_view
  DESTINATION ${CMAKE_INSTALL_LIBDIR}/teamtune)
install(DIRECTORY include/ TYPE INCLUDE)
install(FILES results/journal.schema.json results/profile.schema.json results/results.schema.json results/table.schema.json DESTINATION ${CMAKE_INSTALL_DATADIR}/teamtune)
install(FILES CHANGELOG.md LICENSE README.md TYPE DOC)
install(DIRECTORY docs TYPE DOC)

# These find the rest from where they are, so that an install can move.
function(configure_relative template output folder)
  set(names headers runtime tuner scripts)
  foreach(name path IN ZIP_LISTS names ARGN)
    cmake_path(RELATIVE_PATH path BASE_DIRECTORY ${folder} OUTPUT_VARIABLE ${name})
  endforeach()
  configure_file(cmake/${template}.in ${output} @ONLY)
endfunction()
configure_relative(instrument.cmake share/teamtune/instrument.cmake ${PROJECT_BINARY_DIR}/share/teamtune
  ${PROJECT_SOURCE_DIR}/include ${PROJECT_BINARY_DIR}/bench ${PROJECT_BINARY_DIR}/tuner ${PROJECT_SOURCE_DIR}/cmake)
set(libraries ${CMAKE_INSTALL_FULL_LIBDIR})
set(installed ${CMAKE_INSTALL_FULL_INCLUDEDIR} ${libraries} ${libraries} ${libraries}/cmake/teamtune)
configure_relative(instrument.cmake installed/instrument.cmake ${CMAKE_INSTALL_FULL_DATADIR}/teamtune ${installed})
configure_relative(teamtune-instrument.pc installed/teamtune-instrument.pc ${libraries}/pkgconfig ${installed})
install(FILES ${PROJECT_BINARY_DIR}/installed/instrument.cmake DESTINATION ${CMAKE_INSTALL_DATADIR}/teamtune)
install(FILES ${PROJECT_BINARY_DIR}/installed/teamtune-instrument.pc DESTINATION ${CMAKE_INSTALL_LIBDIR}/pkgconfig)

cmake_path(RELATIVE_PATH CMAKE_INSTALL_FULL_INCLUDEDIR BASE_DIRECTORY ${libraries}/cmake/teamtune OUTPUT_VARIABLE relative_headers)
configure_file(cmake/teamtune-config.cmake.in teamtune-config.cmake @ONLY)
write_basic_package_version_file(teamtune-config-version.cmake COMPATIBILITY AnyNewerVersion)
install(FILES ${PROJECT_BINARY_DIR}/teamtune-config.cmake ${PROJECT_BINARY_DIR}/teamtune-config-version.cmake cmake/Findhwloc.cmake
  cmake/teamtune-instrument.cmake cmake/teamtune-project.cmake
  DESTINATION ${package_folder})

set(CPACK_GENERATOR TGZ DEB)
set(CPACK_STRIP_FILES ON)
set(CPACK_PACKAGE_CONTACT "The teamtune developers")
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
set(CPACK_DEBIAN_PACKAGE_RECOMMENDS mpich)
include(CPack)
