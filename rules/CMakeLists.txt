edge_library(edge_rules PUBLIC edge_core)
