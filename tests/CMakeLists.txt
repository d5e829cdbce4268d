find_package(doctest REQUIRED)

add_library(test_support OBJECT support/main.cpp)
edge_sources(test_support ${CMAKE_CURRENT_SOURCE_DIR}/support)
set_source_files_properties(support/main.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
target_link_libraries(test_support PUBLIC doctest::doctest edge_core)
target_compile_definitions(test_support PUBLIC DOCTEST_CONFIG_SUPER_FAST_ASSERTS)
# Optimising the tests themselves would double the build's time.
target_compile_options(test_support PUBLIC -O0)

# Leaves out of `target` the test files that neither start a thread nor wait for one.
function(edge_keep_threaded_tests target any_left)
  get_target_property(sources ${target} SOURCES)
  list(FILTER sources INCLUDE REGEX "_test\\.cpp$")
  set(${any_left} OFF PARENT_SCOPE)
  foreach(source IN LISTS sources)
    file(STRINGS ${source} signs
         REGEX "std::j?thread|std::async|support/eventually\\.h|allowWorkers|placeGroups")
    if(signs)
      set(${any_left} ON PARENT_SCOPE)
    else()
      set_source_files_properties(${source} PROPERTIES HEADER_FILE_ONLY ON)
    endif()
  endforeach()
endfunction()

# What ThreadSanitizer runs besides: the system tests in which the most threads meet.
set(threaded_system_tests "^system-(api|delivery|json_readers|kill_rounds|reload|site_tier)$")

# One test program for each code folder, from the folder of the same name here.
function(edge_unit_tests folder library)
  add_executable(${folder}-tests)
  edge_sources(${folder}-tests ${CMAKE_CURRENT_SOURCE_DIR}/${folder})
  target_link_libraries(${folder}-tests PRIVATE test_support ${library})
  if(EDGE_SANITIZE STREQUAL "thread")
    edge_keep_threaded_tests(${folder}-tests threaded)
    if(NOT threaded)
      set_target_properties(${folder}-tests PROPERTIES EXCLUDE_FROM_ALL ON)
      return()
    endif()
  endif()
  add_test(NAME ${folder} COMMAND ${folder}-tests)
  set_tests_properties(${folder} PROPERTIES LABELS unit TIMEOUT 600)
endfunction()

edge_unit_tests(core edge_core)
edge_unit_tests(net edge_net)
edge_unit_tests(readers edge_readers)
edge_unit_tests(cleaning edge_cleaning)
edge_unit_tests(rules edge_rules)
edge_unit_tests(store edge_store)
target_compile_definitions(store-tests
  PRIVATE EDGE_STORE_FORMATS="${CMAKE_CURRENT_SOURCE_DIR}/store/formats")
edge_unit_tests(transport edge_transport)
edge_unit_tests(edge-agent edge_app)
target_compile_definitions(edge-agent-tests
  PRIVATE EDGE_STORE_FORMATS="${CMAKE_CURRENT_SOURCE_DIR}/store/formats")

if(NOT CMAKE_CROSSCOMPILING)
  if(NOT EDGE_SANITIZE STREQUAL "thread")
    add_subdirectory(crash)
    add_subdirectory(bench/drain)
    add_subdirectory(bench/endurance)
    add_subdirectory(bench/engine)
    add_subdirectory(bench/spine)
    add_custom_target(benchmarks DEPENDS edge-agent endurance engine-bench outbox-drain read-source)
  endif()

  # The system's own Python, because that is where apt puts the modules.
  set(EDGE_PYTHON /usr/bin/python3 CACHE FILEPATH "Python for the system tests")
  file(GLOB system_tests CONFIGURE_DEPENDS system/test_*.py)
  foreach(file IN LISTS system_tests)
    cmake_path(GET file STEM name)
    string(REPLACE "test_" "system-" name ${name})
    if(EDGE_SANITIZE STREQUAL "thread" AND NOT name MATCHES "${threaded_system_tests}")
      continue()
    endif()
    add_test(NAME ${name} COMMAND ${EDGE_PYTHON} -B -m pytest ${file}
             WORKING_DIRECTORY ${PROJECT_SOURCE_DIR})
    set_tests_properties(${name} PROPERTIES LABELS system TIMEOUT 600
                         ENVIRONMENT EDGE_AGENT=$<TARGET_FILE:edge-agent>)
  endforeach()
endif()
