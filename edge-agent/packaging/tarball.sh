# shellcheck shell=bash
# The tarball, which needs only a kernel and a shell. It has shared libraries and their loader
# rather than one static program, so that name lookup works and an LGPL library can be replaced.
# shellcheck disable=SC2154 # `build` shares its variables with the files that it sources.

# An older system's name-lookup modules, such as mDNS for reader.local, ask for these. Its own
# copies would not work with our libc.
GLIBC_PARTS=(libdl.so.2 libm.so.6 libpthread.so.0 libresolv.so.2 librt.so.1)

# bundle TOP LIBRARY... copies them and all that they need, and notes their packages in `bundled`.
bundle() {
  local top=$1 name path needed
  shift
  for name in "$@"; do
    [[ ! -e $top/lib/$name ]] || continue
    path=$(find_library "$name")
    cp "$path" "$top/lib/$name"
    bundled[$(package_of "$path")]=1
    mapfile -t needed < <(needed_by "$path")
    bundle "$top" "${needed[@]}"
  done
}

describe_sources() {
  local package
  echo "These Debian packages gave the files in lib/, the time zones and the authorities, unchanged."
  echo "The source of each is at https://snapshot.debian.org/package/SOURCE/, and"
  echo "\`apt-get source PACKAGE=VERSION\` fetches it. Licences that the notices name are in common/."
  echo
  for package in "$@"; do
    # shellcheck disable=SC2016 # dpkg-deb expands these.
    dpkg-deb --show --showformat='${Package} ${Version}, source ${source:Package}\n' \
      "$libraries/var/cache/apt/archives/$package"_*.deb
  done
}

make_tarball() {
  local top=$work/opt/edge-agent loader needed packages
  local licences=$top/share/doc/edge-agent/licences
  local -A bundled=(["ca-certificates"]=1 ["tzdata"]=1)
  stage "$work" /opt/edge-agent
  mkdir "$top/libexec"
  mv "$top/bin/edge-agent" "$top/libexec"
  install -m 755 "$packaging/tarball/edge-agent" "$top/bin"
  install -m 755 "$packaging"/tarball/{install,uninstall} "$top"

  loader=$(readelf --program-headers "$top/libexec/edge-agent" |
    sed -n 's|.*interpreter: .*/\(.*\)\]|\1|p')
  mapfile -t needed < <(needed_by "$top/libexec/edge-agent")
  bundle "$top" "$loader" "${needed[@]}" "${GLIBC_PARTS[@]}"
  mv "$top/lib/$loader" "$top/lib/edge-agent"

  cp -R "$libraries/usr/share/zoneinfo" "$top/share"
  rm -rf "$top"/share/zoneinfo/{localtime,posix,right}
  awk 1 "$libraries"/usr/share/ca-certificates/mozilla/*.crt \
    >"$top/share/edge-agent/ca-certificates.crt"

  mapfile -t packages < <(printf '%s\n' "${!bundled[@]}" | sort)
  copy_notices "$top" "${packages[@]}"
  cp -R /usr/share/common-licenses "$licences/common"
  describe_sources "${packages[@]}" >"$licences/SOURCES.txt"

  tar --create --directory "$work/opt" --transform "s|^edge-agent|&-$version|S" --sort=name \
    --owner=0 --group=0 --numeric-owner --mtime="@$SOURCE_DATE_EPOCH" edge-agent | gzip -n >"$1"
}
