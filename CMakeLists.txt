cmake_minimum_required(VERSION 3.25)
project(edge-agent VERSION 0.1.0 LANGUAGES C CXX)

option(EDGE_TESTS "Build the tests and benchmarks" ON)
option(EDGE_UNITY "Compile each folder as one unit: much faster from cold" ON)
option(EDGE_SANITIZE "Build with AddressSanitizer and UndefinedBehaviorSanitizer" OFF)

include(cmake/compiler.cmake)
include(cmake/dependencies.cmake)
include(cmake/targets.cmake)

add_subdirectory(core)
add_subdirectory(net)
add_subdirectory(readers)
add_subdirectory(cleaning)
add_subdirectory(rules)
add_subdirectory(store)
add_subdirectory(transport)
add_subdirectory(edge-agent)

if(EDGE_TESTS)
  enable_testing()
  add_subdirectory(tests)
endif()
