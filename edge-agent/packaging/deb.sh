# shellcheck shell=bash
# The .deb, which uses the system's libraries.
# shellcheck disable=SC2154 # `build` shares its variables with the files that it sources.

maintainer=${EDGE_MAINTAINER:-The RFID Edge Agent authors <edge-agent@example.org>}

# dpkg-shlibdeps reads the lowest version that has each symbol from the packages' control files.
library_dependencies() {
  local program=$1 name folders=()
  for name in $(needed_by "$program"); do
    folders+=("-S$by_package/$(package_of "$(find_library "$name")")")
  done
  # It refuses to work without a source package around it.
  mkdir -p "$work/debian"
  touch "$work/debian/control"
  (cd "$work" && DEB_HOST_ARCH=$arch dpkg-shlibdeps -O --warnings=0 "${folders[@]}" "$program") |
    sed 's/^shlibs:Depends=//'
}

write_control_files() {
  local root=$1 depends
  depends=$(library_dependencies "$root/usr/bin/edge-agent")
  install -m 755 "$packaging"/deb/{postinst,prerm,postrm} "$root/DEBIAN"
  (cd "$root" && find etc -type f -printf '/%p\n' | sort) >"$root/DEBIAN/conffiles"
  (cd "$root" && find usr -type f -print0 | sort -z | xargs -0 md5sum) >"$root/DEBIAN/md5sums"
  cat >"$root/DEBIAN/control" <<END
Package: edge-agent
Version: $version
Architecture: $arch
Maintainer: $maintainer
Installed-Size: $(du -sk --apparent-size "$root" | cut -f1)
Depends: adduser, ca-certificates, tzdata, $depends
Suggests: mosquitto
Section: net
Priority: optional
Description: turns raw RFID reads into EPCIS 2.0 events
 Middleware for the gateway beside RFID readers. It cleans their reads, runs
 rules over them, and publishes events and alerts over MQTT or HTTP, through
 outages and power cuts.
END
}

write_changelog() {
  cat <<END
edge-agent ($version) unstable; urgency=medium

  * Built from commit $(git rev-parse --short HEAD 2>/dev/null || echo unknown).

 -- $maintainer  $(date --utc --rfc-email --date="@$SOURCE_DATE_EPOCH")
END
}

make_deb() {
  local root=$work/deb
  local doc=$root/usr/share/doc/edge-agent
  stage "$root" /usr
  mkdir "$root/DEBIAN"
  # dpkg and the maintainer scripts do the work of set-up-service.
  mv "$root/usr/share/edge-agent/etc" "$root/etc"
  rm -r "$root/usr/share/edge-agent"
  mv "$doc/LICENSE" "$doc/copyright"
  write_changelog >"$doc/changelog.Debian"
  gzip -9n "$doc/changelog.Debian" "$root/usr/share/man/man1/edge-agent.1"
  write_control_files "$root"
  dpkg-deb --root-owner-group --build "$root" "$1" >/dev/null
}
