edge_library(edge_app
  PUBLIC edge_cleaning edge_readers edge_rules edge_store edge_transport
  PRIVATE absl::strings absl::time CLI11::CLI11 ${CSV_LIBRARY} ${SYSTEMD_LIBRARY} tomlplusplus::tomlplusplus)
target_compile_definitions(edge_app PUBLIC EDGE_VERSION="${PROJECT_VERSION}")
edge_embed(edge_app apiFiles api openapi.json)
edge_embed(edge_app consoleFiles console *.css *.html *.js *.json *.svg)

add_executable(edge-agent main.cpp)
target_link_libraries(edge-agent PRIVATE edge_app)
target_link_options(edge-agent PRIVATE LINKER:-z,relro,-z,now)

include(packaging/install.cmake)
