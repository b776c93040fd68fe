# Installs what is missing: from the distribution through apt, and from PyPI into .deps/venv.
# What counts is whether a program or header is there, not who installed it.

venv=$deps/venv

# The package for each header that the build needs.
declare -A header_packages=(
  [CLI/CLI.hpp]=libcli11-dev
  [doctest/doctest.h]=doctest-dev
  [fmt/core.h]=libfmt-dev
  [lz4.h]=liblz4-dev
  [nlohmann/json.hpp]=nlohmann-json3-dev
  [openssl/sha.h]=libssl-dev
  [zstd.h]=libzstd-dev
)

# Without a terminal, sudo is of use only if it needs no password.
can_use_apt() {
  have apt-get || return 1
  ((EUID == 0)) || { have sudo && { sudo -n true || sudo -v; } 2>/dev/null; }
}

apt_get() {
  local command=(env DEBIAN_FRONTEND=noninteractive apt-get -qq -o DPkg::Lock::Timeout=300 "$@")
  ((EUID == 0)) || command=(sudo "${command[@]}")
  "${command[@]}"
}

# One unreachable source fails the update, though the others may have all that is needed.
apt_update() {
  [[ -z ${apt_updated-} ]] || return 0
  apt_updated=1
  apt_get update || say "apt-get update failed; going on with the package lists at hand"
}

apt_install() {
  (($# > 0)) || return 0
  have apt-get || lacking "install what Debian calls $*, then try again"
  can_use_apt || lacking "packages are missing. Install them with: sudo apt-get install $*"
  say "installing with apt: $*"
  apt_update
  apt_get install -y --no-install-recommends "$@" >/dev/null || lacking "apt couldn't install $*"
}

# Prints the package of each header that neither the compiler nor CMAKE_PREFIX_PATH has.
missing_header_packages() {
  local header prefixes compiler
  IFS=: read -ra prefixes <<<"${CMAKE_PREFIX_PATH-}"
  prefixes=("${prefixes[@]/%//include}")
  read -ra compiler <<<"${CXX:-c++}"
  for header in "${!header_packages[@]}"; do
    printf '#if !__has_include(<%s>)\n%s\n#endif\n' "$header" "${header_packages[$header]}"
  done | "${compiler[@]}" "${prefixes[@]/#/-I}" -x c++ -E -P - | awk NF
}

install_build_packages() {
  local missing=() cxx=${CXX:-c++} header
  have cmake || missing+=(cmake)
  have ninja || have make || missing+=(ninja-build)
  if have "${cxx%% *}"; then
    mapfile -t -O "${#missing[@]}" missing < <(missing_header_packages)
  else
    [[ -z ${CXX-} ]] || lacking "CXX names $CXX, which isn't installed"
    missing+=(g++)
    for header in "${!header_packages[@]}"; do
      [[ -e /usr/include/$header ]] || missing+=("${header_packages[$header]}")
    done
  fi
  apt_install "${missing[@]}"
  if ! "${cxx%% *}" -x c++ -E - <<<'#include <zip.h>' &>/dev/null; then install_if_possible libzip libzip-dev; fi
}

make_venv() {
  if "$venv/bin/python" -c 'import pip' 2>/dev/null; then return; fi
  python3 -c 'import ensurepip' 2>/dev/null || apt_install python3 python3-venv
  python3 -m venv --clear "$venv"
}

# Takes pip's words. Only wheels are accepted, so nothing that is fetched runs while installing.
pip_install() {
  make_venv
  "$venv/bin/python" -m pip install --quiet --disable-pip-version-check --only-binary :all: "$@" ||
    lacking "pip couldn't install ${*: -1}"
}

# Installs a program from the PyPI package of the same name, unless that version is in the venv.
pip_install_program() {
  local name=$1 version=$2
  [[ $("$venv/bin/$name" --version 2>/dev/null) != *" $version"* ]] || return 0
  say "installing from PyPI into .deps: $name $version"
  pip_install "$name==$version"
}

# Installs packages that the project can be built and tested without. A failed install leaves the mark $1, so that
# a machine with no network or no such package waits for it only once.
install_if_possible() {
  local mark=$deps/$1.failed packages=("${@:2}")
  if ((${#packages[@]} == 0)) || [[ -e $mark ]]; then return; fi
  can_use_apt || return 0
  (apt_install "${packages[@]}") && return
  mkdir -p "$deps"
  touch "$mark"
  say "going on without ${packages[*]}. To try again, remove $mark"
}

provide_test_programs() {
  local pair missing=()
  have chromium || have chromium-headless-shell || have google-chrome || install_if_possible chromium chromium
  have mpirun || install_if_possible open-mpi openmpi-bin
  for pair in git:git pkg-config:pkg-config dpkg-shlibdeps:dpkg-dev file:file zsh:zsh fish:fish python3:python3 \
    make:make ninja:ninja-build setpriv:util-linux unshare:util-linux; do
    have "${pair%:*}" || missing+=("${pair#*:}")
  done
  install_if_possible package-tools "${missing[@]}"
}
