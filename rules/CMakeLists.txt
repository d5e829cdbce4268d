edge_library(edge_rules PUBLIC edge_core PRIVATE absl::strings Threads::Threads)

# Copying a Value with one wide load, just after its two words were stored, stalls the processor.
target_compile_options(edge_rules PRIVATE -fno-tree-vectorize)
