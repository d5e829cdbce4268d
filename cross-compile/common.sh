# shellcheck shell=bash
# What `build` and `test` share. Both work from the top of the repository.
# shellcheck disable=SC2034 # The variables are used by the scripts that source this file.

# shellcheck source=tools/packages.sh
source tools/packages.sh

fail() {
  echo "$0: $*" >&2
  exit 1
}

# Sets `arch`, `triplet`, `emulator`, `build_dir` and `sysroot`.
choose_architecture() {
  arch=$1
  case $arch in
    arm64) triplet=aarch64-linux-gnu emulator=qemu-aarch64 ;;
    armhf) triplet=arm-linux-gnueabihf emulator=qemu-arm ;;
    *) fail "the first argument must be arm64 or armhf" ;;
  esac
  build_dir=$PWD/build/$arch
  sysroot=$build_dir/sysroot
}
