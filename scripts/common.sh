# shellcheck shell=bash
# Set-up shared by the scripts in this folder: packages, Kokkos and the build.

root="$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd)"
cache="${TEAMTUNE_CACHE:-${XDG_CACHE_HOME:-$HOME/.cache}/teamtune}"

# shellcheck disable=SC2034 # the scripts that source this use it
readonly build_packages=(g++ cmake ninja-build mpich libmpich-dev libbenchmark-dev nlohmann-json3-dev
  libcli11-dev libfmt-dev libboost-math-dev zlib1g-dev libhwloc-dev libtomlplusplus-dev libgmock-dev python3)

# shellcheck disable=SC2034
readonly test_packages=(python3-pytest python3-jsonschema pkgconf iproute2 procps git jq)

say() { printf '==> %s\n' "$*" >&2; }

die() {
  printf 'error: %s\n' "$*" >&2
  exit 2
}

have_apt() { command -v apt-get >/dev/null && command -v dpkg-query >/dev/null; }

as_root() {
  if ((EUID == 0)); then
    "$@"
  elif command -v sudo >/dev/null; then
    sudo "$@"
  else
    die "this needs root and there is no sudo; ask for it to be run: $*"
  fi
}

# Installs those of the named Debian packages that are missing.
install_packages() {
  have_apt || return 0
  local package missing=()
  for package in "$@"; do
    [[ "$(dpkg-query -W -f='${db:Status-Status}' "$package" 2>/dev/null)" == installed ]] || missing+=("$package")
  done
  ((${#missing[@]})) || return 0
  say "installing ${missing[*]}"
  as_root apt-get update -qq
  as_root env DEBIAN_FRONTEND=noninteractive apt-get install -qq -y --no-install-recommends "${missing[@]}" >/dev/null
}

die_with_requirements() {
  die "$1
Install these with your package manager, Spack or modules, then run this again:
  a C++20 compiler (g++ 12 or later), CMake 3.25, Ninja
  Kokkos 3.4 to 5.2 with OpenMP or a GPU back end; set Kokkos_ROOT to its prefix
  MPI (MPICH 3.4 or Open MPI 4.0, or later), Google Benchmark 1.7, nlohmann/json 3.11,
  CLI11 2.1, fmt 9, toml++ 3.3, hwloc 2, zlib, Boost 1.74 (headers)
  for reports that work offline: npm
  for the tests: GoogleTest with GoogleMock, git, jq, Chromium with its driver, pdftotext, and Python 3 with pytest, jsonschema, SciPy and Selenium
With Spack: spack install kokkos+openmp mpich benchmark nlohmann-json cli11 fmt tomlplusplus hwloc zlib boost googletest cmake ninja"
}

# private_apt PROGRAM FOLDER ARGUMENT...: with the source list and state in FOLDER, which leaves the system's alone.
private_apt() {
  "$1" -qq "-oDir::Etc::SourceList=$2/sources.list" -oDir::Etc::SourceParts=/dev/null "-oDir::State::Lists=$2/lists" \
    -oDir::State::status=/dev/null -oDir::Cache::pkgcache= -oDir::Cache::srcpkgcache= "-oAPT::Sandbox::User=$(id -un)" "${@:3}"
}

# Rebuilds the Kokkos inside the distribution's trilinos source package with OpenMP; the binary
# package has only the Serial back end, on which every team has one thread.
build_distribution_kokkos() {
  local prefix="$1" work="$cache/kokkos-work"
  local tarball=trilinos_13.2.0.orig.tar.gz
  local sha256=0ddb47784ba7b8a6b9a07a4822b33be508feb4ccd54301b2a5d10c9e54524b90
  say "building Kokkos with OpenMP from the distribution's source package into $prefix"
  mkdir -p "$work/lists/partial"

  if ! (cd "$work" && sha256sum --status --check <<<"$sha256  $tarball" 2>/dev/null); then
    list_source_mirrors >"$work/sources.list"
    if [[ ! -s "$work/sources.list" ]]; then
      as_root apt-get update -qq
      list_source_mirrors >"$work/sources.list"
    fi
    private_apt apt-get "$work" update
    (cd "$work" && private_apt apt-get "$work" source --download-only trilinos >/dev/null)
    (cd "$work" && sha256sum --status --check <<<"$sha256  $tarball") ||
      die_with_requirements "this distribution's trilinos source is not the known $tarball."
  fi

  mkdir -p "$work/source"
  tar -xzf "$work/$tarball" -C "$work/source" --strip-components=3 --wildcards '*/packages/kokkos/*'
  {
    cmake -S "$work/source" -B "$work/build" -G Ninja -DCMAKE_BUILD_TYPE=Release -DCMAKE_CXX_STANDARD=20 \
      -DCMAKE_CXX_FLAGS=-w -DCMAKE_POSITION_INDEPENDENT_CODE=ON -DKokkos_ENABLE_OPENMP=ON \
      "-DCMAKE_INSTALL_PREFIX=$prefix" &&
      cmake --build "$work/build" && cmake --install "$work/build"
  } >"$work/log" 2>&1 || die "Kokkos did not build; see $work/log"
  touch "$prefix/.complete"
  rm -rf "$work"
}

list_source_mirrors() {
  # shellcheck disable=SC2016 # apt expands these fields
  apt-get indextargets --format '$(REPO_URI) $(RELEASE) $(COMPONENT)' 'Identifier: Packages' 'Origin: Debian' \
    'Label: Debian' 'Component: main' | sort -u | sed 's/^/deb-src /'
}

# Leaves Kokkos_ROOT set: to the user's own install, or else to the cached OpenMP build.
provide_kokkos() {
  [[ -z "${Kokkos_ROOT:-}" ]] || return 0
  export Kokkos_ROOT="$cache/kokkos-3.4.01-openmp"
  [[ ! -e "$Kokkos_ROOT/.complete" ]] || return 0
  have_apt || die_with_requirements "Kokkos_ROOT is not set, and there is no apt to get Kokkos from."
  build_distribution_kokkos "$Kokkos_ROOT"
}

# For the report's charts. An npm of the user's own is left alone.
provide_npm() { command -v npm >/dev/null || install_packages npm; }

# For the scripts in plots/ and their type check.
provide_node_modules() {
  [[ "$root/plots/node_modules/.package-lock.json" -nt "$root/plots/package-lock.json" ]] && return 0
  command -v npm >/dev/null || die "this needs Node.js 18 or later, with npm"
  say "installing Vega into plots/node_modules"
  (cd "$root/plots" && npm ci --ignore-scripts --no-audit --no-fund --loglevel=error >/dev/null)
}

# configure PRESET FOLDER [OPTION...]: runs CMake when FOLDER is new or was made with other options.
configure() {
  local preset="$1" folder="$2" options=("-DKokkos_ROOT=$Kokkos_ROOT")
  [[ -z "${TEAMTUNE_WERROR:-}" ]] || options+=("-DTEAMTUNE_WERROR=$TEAMTUNE_WERROR")
  # Of several Pythons, only the distribution's sees the packages that apt installs.
  if have_apt; then options+=(-DPython3_EXECUTABLE=/usr/bin/python3); fi
  # Debian's plain mpicxx is Open MPI's when both libraries are installed.
  if [[ -z "${MPI_HOME:-}" && "$(command -v mpicxx)" == /usr/bin/mpicxx ]] && command -v mpicxx.mpich >/dev/null; then
    options+=(-DMPI_EXECUTABLE_SUFFIX=.mpich)
  fi
  options+=("${@:3}")
  [[ -e "$folder/build.ninja" && "$(cat "$folder/options" 2>/dev/null)" == "${options[*]}" ]] && return 0
  say "configuring $folder"
  command -v cmake >/dev/null || die_with_requirements "there is no cmake."
  (cd "$root" && cmake --fresh --log-level=WARNING --preset "$preset" -B "$folder" "${options[@]}" >/dev/null) ||
    die_with_requirements "CMake could not configure the build."
  printf '%s' "${options[*]}" >"$folder/options"
}

# build TARGET FOLDER: with one job per core, since a Kokkos source file can take a gigabyte to compile.
build() {
  say "building"
  cmake --build "$2" --parallel "$(nproc)" --target "$1" >&2
}
