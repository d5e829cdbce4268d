# shellcheck shell=bash
# Unpacks the target's libraries into a private folder. Installing them on the host instead
# (multiarch) would upgrade or remove some of the host's own packages.

os_release() {
  sed -n "s/^$1=//p" /etc/os-release | tr -d '"'
}

# The host's own sources as lines of sources.list, with security updates and no third party's.
host_sources() {
  local origin release
  origin=$(os_release ID)
  release=$(os_release VERSION_CODENAME)
  # shellcheck disable=SC2016 # apt expands these.
  apt-get indextargets --format 'deb $(REPO_URI) $(RELEASE) $(COMPONENT)' \
    'Created-By: Packages' "Origin: ${origin^}" |
    grep -E " ($release|(old)*stable)(-security|-updates)? " | sort -u
}

# bootstrap ARCH ROOT [MMDEBSTRAP OPTION...] makes a root of the host's release, or of
# `other_release` if that is set.
bootstrap() {
  local arch=$1 root=$2 release options=() sources line
  shift 2
  release=$(os_release VERSION_CODENAME)
  [[ -n $(host_sources) ]] || as_root apt-get update -qq
  sources=${EDGE_MIRROR:-$(host_sources)} ||
    fail "apt has no source for this release; name a mirror in EDGE_MIRROR"
  if [[ -n ${other_release:-} ]]; then
    release=$other_release
    sources=${EDGE_OLD_MIRROR:-$(grep -o -m1 '[a-z]*://[^ ]*' <(grep -v security <<<"$sources"))}
  fi
  mapfile -t sources <<<"$sources"
  # mmdebstrap does not read the host's settings, such as its proxy.
  while IFS= read -r line; do
    options+=(--aptopt="$line")
  done < <(apt-config dump --no-empty | grep -E '^Acquire::(https?::|Check-|Retries)')
  mmdebstrap --quiet --architectures="$arch" "${options[@]}" "$@" "$release" "$root" "${sources[@]}"
}

# Links such as libm.so are absolute, and would lead to the host's files.
make_links_relative() {
  local root=$1 link
  while IFS= read -r -d '' link; do
    ln -sfn "$(realpath -ms --relative-to="${link%/*}" "$root$(readlink "$link")")" "$link"
  done < <(find "$root" -type l -lname '/*' -print0)
  # Since Debian 13 no package unpacks into /lib, yet the loader is looked for there.
  [[ -e $root/lib ]] || ln -s usr/lib "$root/lib"
}

# The .deb files stay in the root's var/cache/apt/archives.
unpack_packages() {
  local root=$1 arch=$2 mode=chrootless package packages=()
  shift 2
  for package in "$@"; do
    packages+=("$(first_available "$package")")
  done
  ((EUID != 0)) || mode=root
  bootstrap "$arch" "$root" --mode="$mode" --variant=extract --include="${packages[*]}" \
    --skip=cleanup/apt/cache ||
    fail "cannot get $arch packages from that mirror; another can be named in EDGE_MIRROR"
  make_links_relative "$root"
}

# Does nothing if `root` was made from the same list of packages.
make_sysroot() {
  local root=$1 arch=$2 compiler_version=$3
  local packages=(libc6-dev "libstdc++-$compiler_version-dev" "${LIBRARY_PACKAGES[@]}")
  [[ -f $root/.packages && $(<"$root/.packages") == "${packages[*]}" ]] && return 0
  echo "Unpacking the $arch libraries into $root" >&2
  rm -rf "$root"
  mkdir -p "$root"
  unpack_packages "$root" "$arch" "${packages[@]}"
  # Last, so that an interrupted run is not taken for a finished one.
  echo "${packages[*]}" >"$root/.packages"
}
