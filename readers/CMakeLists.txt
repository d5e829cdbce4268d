edge_library(edge_readers PUBLIC edge_core edge_net PRIVATE absl::strings absl::time ${MODBUS_LIBRARY})
