# shellcheck shell=bash
# What scripts/run, scripts/test and .ci/run share: installing what is missing, and building.
# Nothing here reads standard input or writes standard output, which may be carrying video.
#
#   PULVINAR_NO_INSTALL=1     never call apt: the libraries come from somewhere else
#   PULVINAR_CMAKE_FLAGS=...  more arguments for CMake, such as -DPULVINAR_CUDA=OFF
#   PULVINAR_JOBS=N           how many compilers or tests run at once

root=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd -P)
build=$root/build
jobs=${PULVINAR_JOBS:-$(nproc)}
[[ ! -x /usr/local/cuda/bin/nvcc ]] || PATH=$PATH:/usr/local/cuda/bin

build_packages=(
  g++ cmake ninja-build pkg-config
  libavcodec-dev libavdevice-dev libavfilter-dev libavformat-dev libavutil-dev
  libswresample-dev libswscale-dev libpango1.0-dev fonts-dejavu-core
  libcli11-dev libcsv-dev libfftw3-dev libfmt-dev libhwy-dev libmosquitto-dev libspdlog-dev libtbb-dev
  libtomlplusplus-dev nlohmann-json3-dev libcpp-httplib-dev prometheus-cpp-dev libsvm-dev zlib1g-dev
  libsqlite3-dev libsystemd-dev python3-venv
)
test_packages=(
  libgstreamer1.0-dev libgstreamer-plugins-base1.0-dev gstreamer1.0-plugins-base gstreamer1.0-tools
  ffmpeg libffmpeg-nvenc-dev libgmock-dev libgtest-dev librapidcheck-dev
  python3-gi gir1.2-gst-rtsp-server-1.0 gstreamer1.0-plugins-bad gstreamer1.0-plugins-good
  libdlpack-dev pybind11-dev python3-dev iproute2 openssl strace
)

say() { echo "$*" >&2; }
die() {
  say "error: $*"
  exit 1
}

can_install() { [[ -z ${PULVINAR_NO_INSTALL:-} ]] && command -v apt-get >/dev/null; }

apt_get() {
  local sudo=()
  ((EUID == 0)) || sudo=(sudo)
  "${sudo[@]}" env DEBIAN_FRONTEND=noninteractive \
    apt-get -qq -o DPkg::Lock::Timeout=300 -o Dpkg::Use-Pty=0 "$@" </dev/null >&2
}

apt_install() { apt_get install -y --no-install-recommends --no-remove "$@"; }

# offers PACKAGE VERSION: whether apt has that version of it, or a later one.
offers() {
  local candidate
  candidate=$(LC_ALL=C apt-cache policy "$1" | awk '$1 == "Candidate:" && $2 != "(none)" { print $2 }')
  [[ -n $candidate ]] && dpkg --compare-versions "${candidate#*:}" ge "$2"
}

# Asks for root and the network only if something is missing.
install_packages() {
  can_install || return 0
  local installed package missing=()
  installed=$(dpkg-query -W -f '${db:Status-Status}:${Package} ' "$@" 2>/dev/null || true)
  for package; do
    [[ " $installed" == *" installed:$package "* ]] || missing+=("$package")
  done
  ((${#missing[@]} > 0)) || return 0

  ((EUID == 0)) || command -v sudo >/dev/null ||
    die "packages are missing, and there is no sudo; as root, run: apt-get install ${missing[*]}"
  say "Installing ${missing[*]}"
  apt_get update || say "warning: apt could not refresh all of its lists"
  if offers libavcodec-dev 0 && ! offers libavcodec-dev 5.1; then
    die "this distribution's FFmpeg is older than 5.1; use Debian 12, Ubuntu 24.04 or later," \
      "or provide the libraries yourself as docs/installing.md describes"
  fi
  apt_install "${missing[@]}" ||
    die "apt failed; check the network (and on Ubuntu, that 'universe' is on), then try again"
}

has_cuda_toolkit() {
  [[ $(nvcc --version 2>/dev/null) =~ release\ ([0-9]+) ]] && ((BASH_REMATCH[1] >= 12))
}

# A GPU without a toolkit gets the distribution's. Failing that, the build is for the CPU alone.
install_cuda() {
  if has_cuda_toolkit || [[ ${PULVINAR_CMAKE_FLAGS:-} == *PULVINAR_CUDA=OFF* ]] ||
    ! has_gpu; then
    return 0
  fi
  if can_install && { ((EUID == 0)) || command -v sudo >/dev/null; }; then
    apt_get update || true
    if offers nvidia-cuda-toolkit 12; then
      say "Installing the CUDA toolkit, which takes several gigabytes"
      apt_install nvidia-cuda-toolkit && return 0
    fi
  fi
  say "warning: this machine has an NVIDIA GPU, but no CUDA toolkit 12 or later, and apt could not" \
    "provide one. Building for the CPU alone. To use the GPU, install the toolkit from" \
    "https://developer.nvidia.com/cuda-downloads and run this again."
}

# Under sudo, build/ still belongs to the owner of the checkout, who can then use it without.
as_owner() {
  if ((EUID == 0)) && [[ ${SUDO_UID:-0} != 0 && $(stat -c %u "$root") == "$SUDO_UID" ]]; then
    runuser -u "$(id -nu "$SUDO_UID")" -- env "PATH=$PATH" "$@"
  else
    "$@"
  fi
}

cache_has() { grep -qsxF "$1" "$build/CMakeCache.txt"; }

# All that CMake cannot notice by itself. The argument says whether there are tests.
configuration() { echo "$root $1 $(command -v nvcc) ${PULVINAR_CMAKE_FLAGS:-}"; }

# configure ON|OFF: with or without the tests. Once they are on, they stay on.
configure() {
  local tests=$1 flags
  if cache_has PULVINAR_TESTS:BOOL=ON; then tests=ON; fi
  if [[ -f $build/build.ninja ]] && cache_has "PULVINAR_SETUP:INTERNAL=$(configuration "$tests")."; then
    return 0
  fi
  install_cuda
  if [[ ! -f $build/build.ninja ]] || ! cache_has "CMAKE_HOME_DIRECTORY:INTERNAL=$root"; then
    rm -rf "$build/CMakeCache.txt" "$build/CMakeFiles" # It was moved, or made by another tool.
  fi
  read -ra flags <<<"${PULVINAR_CMAKE_FLAGS:-}"
  [[ -f $build/CMakeCache.txt ]] || flags=(-DPULVINAR_UNITY=ON "${flags[@]}")
  as_owner cmake -S "$root" --preset release --no-warn-unused-cli "-DPULVINAR_TESTS=$tests" \
    "${flags[@]}" "-DPULVINAR_SETUP:INTERNAL=$(configuration "$tests")." </dev/null >&2 ||
    die "CMake failed, for the reason above; docs/installing.md lists what is needed"
}

# build_target ON|OFF TARGET: silent if there is nothing to do.
build_target() (
  exec 9<"$root" # Two runs at once must not build at once.
  flock 9
  configure "$1"
  as_owner ninja -C "$build" -j "$jobs" "$2" </dev/null 2>&1 |
    sed -uE '/^ninja: (Entering directory|no work to do)|Re-checking globbed directories/d' >&2 ||
    die "the build failed, for the reason above"
)

# fetch_onnxruntime cpu|cuda: all but users' networks works without it, so a failure is a warning.
fetch_onnxruntime() (
  [[ -z ${PULVINAR_NO_INSTALL:-} ]] || return 0
  exec 9<"$root"
  flock 9
  as_owner "$root/scripts/fetch-onnxruntime" "$1" </dev/null >&2 ||
    say "warning: ONNX Runtime could not be fetched, so --detect will not work"
)

has_gpu() { nvidia-smi -L &>/dev/null; }

# prepare_program cpu|cuda: with cuda, users' networks can run on a GPU, if there is one.
prepare_program() {
  # Somebody else's build, such as root's, can be used but not brought up to date.
  if [[ -x $build/bin/pulvinar && ! -w $build ]]; then
    say "warning: $build is read-only for you, so it is used as it is"
    return 0
  fi
  install_packages "${build_packages[@]}"
  if [[ $1 == cuda ]] && has_gpu; then fetch_onnxruntime cuda; else fetch_onnxruntime cpu; fi
  build_target OFF pulvinar
}

# The Python tests' libraries. A venv holds its own path, so one that has moved is made again.
prepare_venv() (
  exec 9<"$root"
  flock 9
  local venv=$build/venv wanted=$root/tests/python/requirements.txt
  if cmp -s "$wanted" "$venv/requirements.txt" && grep -qsF "$venv" "$venv/bin/activate"; then
    return 0
  fi
  say "Installing the Python tests' libraries in $venv"
  as_owner python3 -m venv --clear "$venv" </dev/null >&2 || die "Python could not make $venv"
  as_owner "$venv/bin/pip" install --quiet --disable-pip-version-check -r "$wanted" </dev/null >&2 ||
    die "pip failed; check the network, then try again"
  as_owner cp "$wanted" "$venv/requirements.txt"
  [[ ! -f $build/CMakeCache.txt ]] || touch "$build/CMakeCache.txt" # CMake must find this Python.
)

prepare_tests() {
  install_packages "${build_packages[@]}" "${test_packages[@]}"
  prepare_venv
  if has_gpu; then fetch_onnxruntime cuda; else fetch_onnxruntime cpu; fi
  build_target ON all
}
