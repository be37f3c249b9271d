# Run by `cmake --install`: the two units, from one source, and the configuration.
cmake_policy(VERSION 3.22)
get_filename_component(prefix "${CMAKE_INSTALL_PREFIX}" ABSOLUTE)
cmake_path(APPEND prefix "${bindir}" pgchute OUTPUT_VARIABLE PROGRAM)

# An install under a private prefix touches nothing outside it.
if(prefix MATCHES "^/usr(/local)?$")
  set(etc /etc/pgchute)
else()
  set(etc "${prefix}/etc/pgchute")
endif()

function(install_unit name TITLE_SUFFIX CONFIG)
  configure_file("${source}/systemd/pgchute.service.in" "${scratch}/${name}" @ONLY
                 NO_SOURCE_PERMISSIONS)
  file(INSTALL "${scratch}/${name}" DESTINATION "${prefix}/lib/systemd/system")
  file(REMOVE "${scratch}/${name}")
  set(CMAKE_INSTALL_MANIFEST_FILES "${CMAKE_INSTALL_MANIFEST_FILES}" PARENT_SCOPE)
endfunction()

install_unit(pgchute.service "" "${etc}/pgchute.conf")
install_unit(pgchute@.service " (%i)" "${etc}/%i/pgchute.conf")

file(MAKE_DIRECTORY "$ENV{DESTDIR}${etc}/conf.d")
if(NOT EXISTS "$ENV{DESTDIR}${etc}/pgchute.conf")
  file(INSTALL "${source}/conf/pgchute.conf" DESTINATION "${etc}")
endif()
