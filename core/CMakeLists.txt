edge_library(edge_core
  PUBLIC Boost::headers fmt::fmt nlohmann_json::nlohmann_json Threads::Threads
  PRIVATE absl::strings absl::time spdlog::spdlog tomlplusplus::tomlplusplus)
