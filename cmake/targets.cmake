# Without optimisation, reading headers is most of a build. The ordinary build does without this,
# so that it still finds a missing include.
if(EDGE_SANITIZE)
  file(CONFIGURE OUTPUT ${PROJECT_BINARY_DIR}/empty.cpp CONTENT "")
  add_library(edge_common_headers OBJECT ${PROJECT_BINARY_DIR}/empty.cpp)
  target_link_libraries(edge_common_headers PRIVATE fmt::fmt)
  target_precompile_headers(edge_common_headers PRIVATE ${PROJECT_SOURCE_DIR}/cmake/common_headers.h)
endif()

# Gives `target` every .cpp file in and below `folder`, but for main.cpp. With EDGE_UNITY they
# compile in batches, so file-local names must differ within a target. The batch's size keeps the
# compiler under 2 GB.
function(edge_sources target folder)
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS ${folder}/*.cpp)
  list(FILTER sources EXCLUDE REGEX "/main\\.cpp$")
  if(NOT sources)
    file(CONFIGURE OUTPUT ${PROJECT_BINARY_DIR}/empty.cpp CONTENT "")
    set(sources ${PROJECT_BINARY_DIR}/empty.cpp)
  endif()
  target_sources(${target} PRIVATE ${sources})
  target_include_directories(${target} PUBLIC ${PROJECT_SOURCE_DIR})
  if(EDGE_SANITIZE)
    target_precompile_headers(${target} REUSE_FROM edge_common_headers)
  endif()
  set_target_properties(${target} PROPERTIES UNITY_BUILD ${EDGE_UNITY} UNITY_BUILD_BATCH_SIZE 50)
endfunction()

# Makes the current folder a library. The arguments after the name go to target_link_libraries.
function(edge_library name)
  add_library(${name} STATIC)
  edge_sources(${name} ${CMAKE_CURRENT_SOURCE_DIR})
  target_link_libraries(${name} ${ARGN})
endfunction()
