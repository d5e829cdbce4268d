edge_library(edge_cleaning PUBLIC edge_core)
