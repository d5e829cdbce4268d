set(CMAKE_SYSTEM_PROCESSOR armv7l)
set(EDGE_ARCH armhf)
set(EDGE_TRIPLET arm-linux-gnueabihf)
set(EDGE_EMULATOR qemu-arm)
# Without large-file support, stat() fails on a file over 2 GiB or with a 64-bit inode number.
# -Wno-psabi silences notes about a calling convention that changed in GCC 7.
set(CMAKE_CXX_FLAGS_INIT "-D_FILE_OFFSET_BITS=64 -Wno-psabi")
include(${CMAKE_CURRENT_LIST_DIR}/toolchain.cmake)
