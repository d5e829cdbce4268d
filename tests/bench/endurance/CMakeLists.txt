add_executable(endurance main.cpp)
target_link_libraries(endurance PRIVATE edge_app)

# A sanitizer keeps freed memory to itself.
if(NOT EDGE_SANITIZE)
  add_test(NAME week COMMAND endurance week ${CMAKE_CURRENT_BINARY_DIR}/week 2)
  set_tests_properties(week PROPERTIES LABELS system TIMEOUT 600)
endif()
