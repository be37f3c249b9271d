# The Debian package: `./dev package`.
set(CPACK_PACKAGE_CONTACT "The pgchute project <pgchute@example.org>"
    CACHE STRING "The package's maintainer")
set(CPACK_GENERATOR DEB)
set(CPACK_SET_DESTDIR ON)
set(CPACK_STRIP_FILES ON)
set(CPACK_INSTALL_DEFAULT_DIRECTORY_PERMISSIONS
    OWNER_READ OWNER_WRITE OWNER_EXECUTE GROUP_READ GROUP_EXECUTE WORLD_READ WORLD_EXECUTE)
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SECTION database)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
set(CPACK_DEBIAN_PACKAGE_DEPENDS "libarchive13t64 | libarchive13, libbz2-1.0, librnp0, systemd, tzdata")
set(CPACK_DEBIAN_PACKAGE_SUGGESTS "postgresql, curl, jq")
set(CPACK_DEBIAN_PACKAGE_DESCRIPTION
    "pgchute is a service that watches folders for CSV, Excel, JSON and XML files.
It streams the rows of each new file into a table, records the delivery in the
same transaction, and moves the file to an archive.")
set(CPACK_DEBIAN_PACKAGE_CONTROL_STRICT_PERMISSION ON)
foreach(name conffiles postinst prerm postrm)
  list(APPEND CPACK_DEBIAN_PACKAGE_CONTROL_EXTRA ${PROJECT_SOURCE_DIR}/packaging/deb/${name})
endforeach()

string(TIMESTAMP build_date "%a, %d %b %Y %H:%M:%S +0000" UTC)
configure_file(packaging/deb/changelog.in changelog @ONLY)
execute_process(COMMAND gzip -9nf ${PROJECT_BINARY_DIR}/changelog COMMAND_ERROR_IS_FATAL ANY)
install(FILES ${PROJECT_BINARY_DIR}/changelog.gz TYPE DOC)

include(CPack)
