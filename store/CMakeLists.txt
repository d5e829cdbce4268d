edge_library(edge_store PUBLIC edge_core PRIVATE SQLite::SQLite3 ZLIB::ZLIB)
