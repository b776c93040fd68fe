# Chooses the CUDA toolkit to build against: an installed one, or else one made of NVIDIA's wheels.
# Versions are numbers here, as in cuda.h: 12040 is 12.4.

oldest_cuda=12040
newest_tested_cuda=13000
last_cuda_before_turing=12090 # CUDA 13 compiles for sm_75 and newer only.
toolkit_places=(/usr/local/cuda /opt/cuda /usr)

cuda_name() { echo "$(($1 / 1000)).$(($1 % 1000 / 10))"; }

# Prints the version of toolkit $1, or 0 if it lacks the headers.
toolkit_version() {
  local include
  for include in "$1/include" "$1"/targets/*/include; do
    [[ -f $include/nvrtc.h && -f $include/cuda.h ]] || continue
    awk '$1 == "#define" && $2 == "CUDA_VERSION" { version = $3; exit } END { print version + 0 }' "$include/cuda.h"
    return
  done
  echo 0
}

is_usable_toolkit() { (($(toolkit_version "$1") >= oldest_cuda)); }

# Prints the newest CUDA that the driver runs, or nothing without a driver. Asking doesn't initialise it.
driver_cuda_version() {
  "$venv/bin/python" - 2>/dev/null <<'END' || true
import ctypes
version = ctypes.c_int()
if ctypes.CDLL("libcuda.so.1").cuDriverGetVersion(ctypes.byref(version)) == 0:
    print(version.value)
END
}

has_gpu_before_turing() {
  have nvidia-smi || return 1
  nvidia-smi --query-gpu=compute_cap --format=csv,noheader 2>/dev/null |
    awk '/^[0-9]/ && $1 < 7.5 { found = 1 } END { exit !found }'
}

# Installs CUDA version $1 as the toolkit folder $2, which appears whole or not at all.
install_wheels() {
  local version=$1 folder=$2 staging=$deps/staging parts=nvrtc,nvjitlink,nvfatbin,cudart,cccl,nvcc,cupti,nvtx part library
  # CUDA 12's nvcc wheel holds the crt headers and ptxas, but not nvcc itself.
  ((version < 13000)) || parts+=,crt,nvvm
  say "installing NVIDIA's wheels for CUDA $(cuda_name "$version") from PyPI into .deps: ${parts//,/ }"
  rm -rf "$staging"
  # NVIDIA's cuda-toolkit package pins the parts that were released together.
  pip_install --no-compile --target "$staging" "cuda-toolkit[$parts]==$(cuda_name "$version").*"

  # CUDA 13's wheels unpack into one tree, and CUDA 12's into a tree each.
  mkdir "$staging/toolkit"
  for part in "$staging"/nvidia/*/; do cp -a --link --force "$part." "$staging/toolkit"; done
  ln -s lib "$staging/toolkit/lib64"
  for library in "$staging"/toolkit/lib/*.so.*; do ln -sf "${library##*/}" "${library%.so.*}.so"; done

  rm -rf "$folder"
  mv "$staging/toolkit" "$folder"
  rm -rf "$staging"
}

use_wheels() {
  toolkit=$deps/cuda-$(cuda_name "$1")
  is_usable_toolkit "$toolkit" || install_wheels "$1" "$toolkit"
}

use_wheels_asked_for() {
  [[ $1 =~ ^([1-9][0-9])\.([0-9])$ ]] || lacking "CUKLOAD_CUDA_WHEELS is '$1', but takes a version such as 12.4"
  local version=$((BASH_REMATCH[1] * 1000 + BASH_REMATCH[2] * 10))
  ((version >= oldest_cuda)) || lacking "CUDA $1 is too old: cukload needs $(cuda_name $oldest_cuda) or newer"
  use_wheels "$version"
}

use_wheels_for_driver() {
  local version=$newest_tested_cuda driver
  make_venv
  driver=$(driver_cuda_version)
  if [[ -n $driver ]] && ((driver < version)); then version=$driver; fi
  if ((version == 12070)); then version=12060; fi # Drivers report 12.7, but no such toolkit was released.
  if ((version > last_cuda_before_turing)) && has_gpu_before_turing; then version=$last_cuda_before_turing; fi
  if ((version < oldest_cuda)); then
    say "this driver runs CUDA $(cuda_name "$version"), and cukload needs $(cuda_name $oldest_cuda)." \
      "Compiling and inspecting will work; update the driver to launch kernels."
    version=$oldest_cuda
  fi
  use_wheels "$version"
}

# Sets `toolkit`. $1 is the one that the build already uses: changing it would compile everything again.
# Wheels are chosen anew each time, to follow the driver and to give way to a toolkit installed since.
choose_toolkit() {
  if [[ -n ${CUKLOAD_CUDA_WHEELS-} ]]; then
    use_wheels_asked_for "$CUKLOAD_CUDA_WHEELS"
    return
  fi
  local current=$1 beside_nvcc=''
  [[ $current != "$deps"/* ]] || current=''
  if have nvcc; then beside_nvcc=$(dirname "$(dirname "$(readlink -f "$(command -v nvcc)")")"); fi
  for toolkit in "$current" "${CUDA_HOME-}" "${CONDA_PREFIX-}" "$beside_nvcc" "${toolkit_places[@]}"; do
    if [[ -n $toolkit ]] && is_usable_toolkit "$toolkit"; then
      toolkit=$(realpath --no-symlinks "$toolkit")
      return
    fi
  done
  use_wheels_for_driver
}

# Wheels were either asked for or taken for want of a usable toolkit, so what the environment names mustn't displace them.
run_with_toolkit() {
  local toolkit
  toolkit=$(cmake_cache_value CUKLOAD_CUDA_ROOT)
  if [[ $toolkit == "$deps"/* ]]; then export CUDA_HOME=$toolkit; fi
  exec "$@"
}

# The tests need nvcc, which only the wheels of CUDA 13 have.
provide_nvcc() {
  local toolkit
  configure
  [[ ! -x $(cmake_cache_value CUKLOAD_NVCC) ]] || return 0
  use_wheels "$newest_tested_cuda"
  cmake -S "$root" -B "$build" -DCUKLOAD_NVCC="$toolkit/bin/nvcc" >/dev/null
}

has_nvfatbin() {
  local library
  for library in "$1"/{lib64,lib,targets/*/lib,lib/*-linux-gnu}/libnvfatbin.so.*; do
    [[ ! -f $library ]] || return 0
  done
  return 1
}

install_nvfatbin() {
  local version=$1 folder=$2 staging=$deps/staging
  say "this toolkit has no nvFatbin: installing NVIDIA's wheel for CUDA $version from PyPI into .deps"
  rm -rf "$staging"
  mkdir -p "$deps"
  if ! (pip_install --no-compile --target "$staging" "cuda-toolkit[nvfatbin]==$version.*" &&
    mv "$staging"/nvidia/*/lib "$folder"); then
    mkdir -p "$folder"
    say "going on without nvFatbin, which only writing a fatbin needs. To try again, remove $folder"
  fi
  rm -rf "$staging"
}

# Sets `nvfatbin` to a folder with that library if toolkit $1 lacks it, and else to nothing.
# A failed install leaves the folder empty, so that a machine with no network waits for it only once.
choose_nvfatbin() {
  nvfatbin=''
  if has_nvfatbin "$1"; then return; fi
  local version
  version=$(cuda_name "$(toolkit_version "$1")")
  nvfatbin=$deps/nvfatbin-$version
  [[ -d $nvfatbin ]] || install_nvfatbin "$version" "$nvfatbin"
}

# Puts program $1 of NVIDIA's binary utilities in .deps, unless toolkit $2 or PATH has it. The build looks there.
# The newest release is taken, since it reads what any older toolkit wrote. A failed install leaves a mark, so that
# a machine with no network waits for it only once.
provide_cuda_program() {
  local name=$1 folder=$deps/cuda-programs staging=$deps/staging
  if [[ -x $2/bin/$name || -x $folder/$name || -e $folder/$name.failed ]] || have "$name"; then return; fi
  say "this toolkit has no $name: installing NVIDIA's wheel from PyPI into .deps"
  rm -rf "$staging"
  mkdir -p "$folder"
  if ! (pip_install --no-compile --retries 1 --timeout 10 --target "$staging" "nvidia-cuda-$name" &&
    mv "$staging"/nvidia/*/bin/"$name" "$folder"); then
    touch "$folder/$name.failed"
    say "going on without $name, which only $3. To try again, remove $folder/$name.failed"
  fi
  rm -rf "$staging"
}

provide_nvdisasm() { provide_cuda_program nvdisasm "$1" "listing machine code needs"; }

provide_cuobjdump() {
  provide_cuda_program cuobjdump "$(cmake_cache_value CUKLOAD_CUDA_ROOT)" "some tests and benchmarks need"
}
