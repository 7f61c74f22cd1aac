# Installs the library with its CMake package and its pkg-config file. Both find
# the rest relative to themselves, so the installed tree can be moved.

include(CMakePackageConfigHelpers)
include(GNUInstallDirs)

# Lets the installed library find an Abseil outside the system's folders.
set_target_properties(strata PROPERTIES INSTALL_RPATH_USE_LINK_PATH ON)

install(
  TARGETS strata
  EXPORT strata
  INCLUDES
  DESTINATION ${CMAKE_INSTALL_INCLUDEDIR})

# Every dependency is private, so the exported target is the whole package.
set(cmake_dir ${CMAKE_INSTALL_LIBDIR}/cmake/strata)
install(
  EXPORT strata
  NAMESPACE strata::
  FILE strataConfig.cmake
  DESTINATION ${cmake_dir})
# Before 1.0, a minor version may break the interface, as the soname says.
write_basic_package_version_file(strataConfigVersion.cmake
                                 COMPATIBILITY SameMinorVersion)
install(FILES ${PROJECT_BINARY_DIR}/strataConfigVersion.cmake
        DESTINATION ${cmake_dir})

file(RELATIVE_PATH pc_to_include ${CMAKE_INSTALL_FULL_LIBDIR}/pkgconfig
     ${CMAKE_INSTALL_FULL_INCLUDEDIR})
configure_file(${CMAKE_CURRENT_LIST_DIR}/strata.pc.in strata.pc @ONLY)
install(FILES ${PROJECT_BINARY_DIR}/strata.pc
        DESTINATION ${CMAKE_INSTALL_LIBDIR}/pkgconfig)
