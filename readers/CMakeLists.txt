edge_library(edge_readers PUBLIC edge_core edge_net)
