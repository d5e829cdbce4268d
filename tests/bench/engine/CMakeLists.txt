add_executable(engine-bench main.cpp)
edge_sources(engine-bench ${CMAKE_CURRENT_SOURCE_DIR})
target_link_libraries(engine-bench PRIVATE edge_rules edge_readers CLI11::CLI11 Boost::headers)
target_compile_definitions(engine-bench
                           PRIVATE ESPER_DRIVER="${CMAKE_CURRENT_SOURCE_DIR}/EsperDriver.java")
