# What `cmake --install` puts under the prefix. The .deb and the tarball start from the same files.
set(packaging ${CMAKE_CURRENT_LIST_DIR})

install(TARGETS edge-agent DESTINATION bin)
install(FILES ${packaging}/edge-agent.1 DESTINATION share/man/man1)
install(DIRECTORY ${packaging}/etc DESTINATION share/edge-agent)
install(PROGRAMS ${packaging}/set-up-service DESTINATION share/edge-agent)
install(FILES ${PROJECT_SOURCE_DIR}/README.md ${PROJECT_SOURCE_DIR}/LICENSE
        DESTINATION share/doc/edge-agent)
install(DIRECTORY ${PROJECT_SOURCE_DIR}/docs ${PROJECT_SOURCE_DIR}/examples
        DESTINATION share/doc/edge-agent PATTERN state EXCLUDE)

# The unit names the program by its full path, and `--prefix` can change that at install time.
install(CODE "configure_file([[${packaging}/edge-agent.service.in]]
                             [[${CMAKE_CURRENT_BINARY_DIR}/edge-agent.service]] @ONLY)")
install(FILES ${CMAKE_CURRENT_BINARY_DIR}/edge-agent.service DESTINATION lib/systemd/system)
