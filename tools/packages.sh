# shellcheck shell=bash
# The Debian packages that each job needs, and the function that installs the missing ones.
# shellcheck disable=SC2034 # The lists are used by the scripts that source this file.

# "a|b" means the first of the two that this release has.
LIBRARY_PACKAGES=(
  "libboost1.81-dev|libboost-dev" libabsl-dev libcli11-dev libcsv-dev libfmt-dev libmodbus-dev
  libpaho-mqtt-dev libpaho-mqttpp-dev libspdlog-dev libsqlite3-dev libssl-dev libsystemd-dev
  libtomlplusplus-dev nlohmann-json3-dev zlib1g-dev doctest-dev
)
BUILD_PACKAGES=(g++ cmake ninja-build ccache tzdata "${LIBRARY_PACKAGES[@]}")
DEMO_PACKAGES=(mosquitto python3 python3-paho-mqtt)
TEST_PACKAGES=(
  "${DEMO_PACKAGES[@]}" openssl python3-pytest python3-jsonschema python3-rfc3987 tshark
  libfaketime python3-pymodbus python3-serial python3-serial-asyncio python3-yaml socat
  mandoc mosquitto-clients systemd
  chromium chromium-driver python3-selenium
)
FLINK_PACKAGES=("${DEMO_PACKAGES[@]}" python3-pytest "openjdk-17-jdk-headless|default-jdk-headless")
SANITIZER_PACKAGES=(clang-19 libclang-rt-19-dev lld-19 llvm-19)
PLOT_PACKAGES=(python3 python3-matplotlib)
CROSS_PACKAGES=(cmake ninja-build ccache tzdata mmdebstrap qemu-user)
PACKAGING_PACKAGES=(dpkg-dev mmdebstrap)
PROOF_PACKAGES=(
  "${DEMO_PACKAGES[@]}" arch-test dnsmasq-base mmdebstrap openssl python3-pytest qemu-user-static
)
LINT_PACKAGES=(git clang-format-19 clang-tidy-22 shellcheck shfmt black flake8 mypy)
# Node.js from elsewhere brings its own npm, and conflicts with Debian's.
command -v npm >/dev/null || LINT_PACKAGES+=(npm)

as_root() {
  if ((EUID == 0)); then "$@"; else sudo "$@"; fi
}

is_installed() {
  local name
  for name in ${1//|/ }; do
    [[ $(dpkg-query -W -f '${db:Status-Status}' "$name" 2>/dev/null) == installed ]] && return 0
  done
  return 1
}

first_available() {
  local name
  for name in ${1//|/ }; do
    [[ $name == "${1##*|}" || $(apt-cache policy "$name") =~ Candidate:\ [0-9] ]] && break
  done
  echo "$name"
}

install_missing() {
  local package missing=() chosen=()
  for package in "$@"; do
    is_installed "$package" || missing+=("$package")
  done
  ((${#missing[@]} > 0)) || return 0
  echo "Installing missing packages: ${missing[*]}" >&2
  # One broken third-party source must not stop us: the install below says if it matters.
  as_root apt-get update -qq || true
  for package in "${missing[@]}"; do
    chosen+=("$(first_available "$package")")
  done
  as_root env DEBIAN_FRONTEND=noninteractive \
    apt-get install -y -qq --no-install-recommends "${chosen[@]}" >/dev/null
}

# Unpacks promtool alone into build/tools, since installing its package would start a server.
fetch_promtool() {
  [[ -x build/tools/promtool ]] || command -v promtool >/dev/null && return 0
  mkdir -p build/tools
  (
    cd build/tools &&
      apt-get download -qq "$(first_available "promtool|prometheus")" 2>/dev/null &&
      dpkg-deb --fsys-tarfile prom*.deb | tar -x --strip-components=3 ./usr/bin/promtool &&
      rm prom*.deb
  ) || echo "Could not fetch promtool, so the tests of the metrics are skipped." >&2
}
