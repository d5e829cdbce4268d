add_executable(crash-simulation main.cpp)
edge_sources(crash-simulation ${CMAKE_CURRENT_SOURCE_DIR})
target_link_libraries(crash-simulation PRIVATE edge_app SQLite::SQLite3)

add_test(NAME crash COMMAND crash-simulation ${CMAKE_CURRENT_BINARY_DIR}/site 40)
set_tests_properties(crash PROPERTIES LABELS system TIMEOUT 600)
