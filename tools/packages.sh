# shellcheck shell=bash
# The Debian packages that each job needs, and the function that installs the missing ones.
# shellcheck disable=SC2034 # The lists are used by the scripts that source this file.

# "a|b" means the first of the two that this release has.
LIBRARY_PACKAGES=(
  "libboost1.81-dev|libboost-dev" libabsl-dev libcli11-dev libcsv-dev libfmt-dev libpaho-mqtt-dev
  libpaho-mqttpp-dev libspdlog-dev libsqlite3-dev libssl-dev libtomlplusplus-dev
  nlohmann-json3-dev doctest-dev
)
BUILD_PACKAGES=(g++ cmake ninja-build ccache tzdata "${LIBRARY_PACKAGES[@]}")
DEMO_PACKAGES=(mosquitto python3 python3-paho-mqtt)
TEST_PACKAGES=(
  "${DEMO_PACKAGES[@]}" openssl python3-pytest python3-jsonschema python3-rfc3987 tshark
)
PLOT_PACKAGES=(python3 python3-matplotlib)
CROSS_PACKAGES=(cmake ninja-build ccache tzdata mmdebstrap qemu-user)
LINT_PACKAGES=(git clang-format-19 clang-tidy-19 shellcheck shfmt black flake8 mypy)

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
    [[ $(apt-cache policy "$name") =~ Candidate:\ [0-9] ]] && break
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
