# What `cmake --install` puts where.
include(GNUInstallDirs)

install(TARGETS pgchute)
install(FILES systemd/pgchute.sysusers DESTINATION lib/sysusers.d RENAME pgchute.conf)
install(FILES systemd/pgchute.tmpfiles DESTINATION lib/tmpfiles.d RENAME pgchute.conf)
install(FILES systemd/pgchute.catalog DESTINATION lib/systemd/catalog)
install(FILES packaging/completion.bash
        DESTINATION ${CMAKE_INSTALL_DATADIR}/bash-completion/completions RENAME pgchute)
install(FILES README.md CHANGELOG.md TYPE DOC OPTIONAL)
install(FILES LICENSE TYPE DOC RENAME copyright)
install(DIRECTORY docs conf/examples conf/notify TYPE DOC USE_SOURCE_PERMISSIONS)

# The units and the configuration depend on the prefix, which `cmake --install --prefix` can change.
install(CODE "set(source \"${PROJECT_SOURCE_DIR}\")
              set(scratch \"${PROJECT_BINARY_DIR}\")
              set(bindir \"${CMAKE_INSTALL_BINDIR}\")")
install(SCRIPT cmake/install_service.cmake)

find_program(LOWDOWN lowdown)
function(add_man_page name section source summary)
  set(page ${PROJECT_BINARY_DIR}/${name}.${section})
  add_custom_command(
    OUTPUT ${page}.gz DEPENDS ${source} cmake/man_page.cmake VERBATIM
    COMMAND ${CMAKE_COMMAND} -DLOWDOWN=${LOWDOWN} -DNAME=${name} -DSECTION=${section}
            -DSUMMARY=${summary} -DVERSION=${PROJECT_VERSION} -DPAGE=${page}
            -DSOURCE=${PROJECT_SOURCE_DIR}/${source} -P ${PROJECT_SOURCE_DIR}/cmake/man_page.cmake
    COMMAND gzip -9nf ${page})
  add_custom_target(man${section} ALL DEPENDS ${page}.gz)
  install(FILES ${page}.gz DESTINATION ${CMAKE_INSTALL_MANDIR}/man${section})
endfunction()

if(LOWDOWN)
  add_man_page(pgchute 1 docs/commands.md "load files from drop folders into PostgreSQL")
  add_man_page(pgchute.conf 5 docs/configuration.md "the configuration of pgchute")
else()
  message(STATUS "lowdown is not installed, so there will be no man pages")
endif()
