# shellcheck shell=bash
# Debian's libraries for one architecture: which the agent loads, whose they are, and their notices.
# shellcheck disable=SC2034,SC2154 # `build` shares its variables with the files that it sources.

# Fetched afresh each time, so that a tarball has the day's security updates. Sets:
#   libraries     a root that holds them all
#   by_package    a folder for each package that has run-time files, with its control files
#   compiled_in   the packages whose headers are part of the program
fetch_libraries() {
  local deb name
  libraries=$work/libraries by_package=$work/by-package compiled_in=()
  echo "Fetching the $arch libraries" >&2
  unpack_packages "$libraries" "$arch" "${LIBRARY_PACKAGES[@]}" libstdc++6 tzdata ca-certificates
  mkdir -p "$by_package"
  for deb in "$libraries"/var/cache/apt/archives/*.deb; do
    name=$(dpkg-deb --field "$deb" Package)
    [[ $name == *-dev ]] || dpkg-deb --raw-extract "$deb" "$by_package/$name"
  done
  for name in "${LIBRARY_PACKAGES[@]}"; do
    [[ $name == doctest-dev ]] || compiled_in+=("$(first_available "$name")")
  done
}

# The path of the library that has this name, in the folder of its package.
find_library() {
  local path
  for path in "$by_package"/*/{,usr/}lib/{"$triplet"/,}"$1"; do
    [[ -e $path ]] && echo "$path" && return
  done
  fail "no package in LIBRARY_PACKAGES brings $1"
}

package_of() {
  local below=${1#"$by_package"/}
  echo "${below%%/*}"
}

needed_by() {
  readelf --dynamic "$1" | sed -n 's/.*(NEEDED).*\[\(.*\)\]/\1/p'
}

# copy_notices PREFIX PACKAGE...
copy_notices() {
  local folder=$1/share/doc/edge-agent/licences package
  shift
  for package in "$@"; do
    install -D -m 644 "$libraries/usr/share/doc/$package/copyright" "$folder/$package.txt"
  done
}
