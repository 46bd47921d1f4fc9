#!/usr/bin/env bash
# Takes a fresh Debian or Ubuntu machine to a working StyleNet.
set -euo pipefail
cd "$(dirname "$0")/.."

usage() {
  cat <<'END'
usage: tools/setup.sh demo|test|package|build [CMAKE_OPTION ...]

Installs the missing packages with apt-get, builds into build/, and then:
  demo     trains on a synthetic corpus for about a minute, and performs a piece
  test     runs the tests
  package  makes a .deb and a tarball in build/
  build    stops there
The CUDA back end is built if nvcc is found.
END
}

goal=${1:-}
packages=(g++ make cmake libcli11-dev libeigen3-dev libfmt-dev libhwy-dev libyaml-cpp-dev
  nlohmann-json3-dev zlib1g-dev)
options=()
targets=()
case $goal in
  demo) targets=(--target stylenet train_stylenet make_synthetic_corpus) ;;
  test)
    packages+=(catch2 libboost-context-dev)
    options+=(-DSTYLENET_TESTS=ON)
    ;;
  package)
    packages+=(dpkg-dev file)
    targets=(--target package)
    ;;
  build) ;;
  -h | --help) usage && exit 0 ;;
  *) usage >&2 && exit 2 ;;
esac
shift

tools/install_packages.sh "${packages[@]}"
# NVIDIA's installer does not put nvcc on the path.
PATH=$PATH:/usr/local/cuda/bin
cmake -S . -B build "${options[@]}" "$@"
cmake --build build --parallel "$(nproc)" "${targets[@]}"

case $goal in
  demo)
    build/bin/make_synthetic_corpus data/synthetic
    build/bin/train_stylenet config.yaml
    build/bin/stylenet perform data/synthetic/flat.mid -o runs/synthetic/performed.mid \
      --model runs/synthetic/model.safetensors
    ;;
  test) ctest --test-dir build --parallel "$(nproc)" --output-on-failure ;;
esac
