edge_library(edge_app
  PUBLIC edge_cleaning edge_readers edge_rules edge_store edge_transport
  PRIVATE CLI11::CLI11 ${CSV_LIBRARY} tomlplusplus::tomlplusplus)
target_compile_definitions(edge_app PUBLIC EDGE_VERSION="${PROJECT_VERSION}")

add_executable(edge-agent main.cpp)
target_link_libraries(edge-agent PRIVATE edge_app)
install(TARGETS edge-agent)
