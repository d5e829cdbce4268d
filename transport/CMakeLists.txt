edge_library(edge_transport PUBLIC edge_core edge_net edge_store PRIVATE absl::strings absl::time)
