# shellcheck shell=bash
# Unpacks the target's libraries into a private folder. Installing them on the host instead
# (multiarch) would upgrade or remove some of the host's own packages.

os_release() {
  sed -n "s/^$1=//p" /etc/os-release | tr -d '"'
}

# One field of apt's package lists for the host's own release, leaving out third-party sources.
host_apt_field() {
  local origin
  origin=$(os_release ID)
  apt-get indextargets --format "\$($1)" 'Created-By: Packages' "Origin: ${origin^}" \
    "Release: $(host_apt_release)" | awk '!seen[$0]++'
}

# As the host's sources spell it, which may be `stable`.
host_apt_release() {
  local origin
  origin=$(os_release ID)
  # shellcheck disable=SC2016 # apt expands this.
  apt-get indextargets --format '$(RELEASE)' "Origin: ${origin^}" \
    "Codename: $(os_release VERSION_CODENAME)" | sort | sed -n 1p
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

unpack_packages() {
  local root=$1 arch=$2 mirror mode=chrootless package packages=() options=() line
  shift 2
  [[ -n $(host_apt_release) ]] || as_root apt-get update -qq
  mirror=${EDGE_MIRROR:-$(host_apt_field REPO_URI | sed -n 1p)}
  [[ -n $mirror ]] || fail "apt has no source for this release; name a mirror in EDGE_MIRROR"
  for package in "$@"; do
    packages+=("$(first_available "$package")")
  done
  # mmdebstrap does not read the host's settings, such as its proxy.
  while IFS= read -r line; do
    options+=(--aptopt="$line")
  done < <(apt-config dump --no-empty | grep -E '^Acquire::(https?::|Check-|Retries)')
  ((EUID != 0)) || mode=root
  mmdebstrap --quiet --mode="$mode" --variant=extract --architectures="$arch" \
    --components="$(host_apt_field COMPONENT | xargs)" --include="${packages[*]}" \
    "${options[@]}" "$(os_release VERSION_CODENAME)" "$root" "$mirror" ||
    fail "cannot get $arch packages from that mirror; another can be named in EDGE_MIRROR"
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
  make_links_relative "$root"
  # Last, so that an interrupted run is not taken for a finished one.
  echo "${packages[*]}" >"$root/.packages"
}
