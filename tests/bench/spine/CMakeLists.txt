add_executable(read-source main.cpp)
target_link_libraries(read-source PRIVATE edge_readers)
