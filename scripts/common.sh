# shellcheck shell=bash
# What the scripts share. Everything here writes to standard error, which leaves standard output to the program.
root=$(cd "$(dirname "$(readlink -f "${BASH_SOURCE[0]}")")/.." && pwd)
build=${WARPBOUND_BUILD:-$root/build}

# The distribution's packages are for its own Python, which need not be the first on PATH.
python=/usr/bin/python3
if [[ -n ${CONDA_PREFIX:-} && -x $CONDA_PREFIX/bin/python3 ]]; then python=$CONDA_PREFIX/bin/python3; fi

is_present() {
  local prefix
  case $1 in
    python:*) "$python" -c "import importlib.util as u, sys; sys.exit(not u.find_spec('${1#python:}'))" 2>/dev/null ;;
    */*)
      for prefix in ${CONDA_PREFIX:+"$CONDA_PREFIX"} /usr/local /usr; do [[ -e $prefix/$1 ]] && return; done
      return 1
      ;;
    *) command -v "$1" >/dev/null ;;
  esac
}

# Installs what is missing of the lists in packages/ whose names start with the arguments.
install_packages() {
  local list package sign missing=() as_root=()
  for list in "$@"; do
    while read -r package sign; do
      [[ -z $package || $package == \#* ]] || is_present "$sign" || missing+=("$package")
    done < <(cat "$root/scripts/packages/$list"*.txt)
  done
  ((${#missing[@]})) || return 0

  if ((EUID != 0)); then
    as_root=(sudo)
    [[ -t 0 ]] || as_root+=(-n)
  fi
  echo "warpbound: installing ${missing[*]}" >&2
  if [[ -n ${WARPBOUND_NO_INSTALL:-} ]] || ! command -v apt-get >/dev/null || ! {
    "${as_root[@]}" apt-get update -qq &&
      "${as_root[@]}" env DEBIAN_FRONTEND=noninteractive apt-get install -y -qq --no-install-recommends "${missing[@]}"
  } >&2 </dev/null; then
    echo "warpbound: cannot install them from here. On Debian or Ubuntu, run: sudo apt-get install ${missing[*]}" >&2
    exit 3
  fi
}

# Configures if that is needed or options are given after the target, then builds. Shows the log only on failure.
build_target() {
  local target=$1 options=() log=$build/build.log
  shift
  mkdir -p "$build"
  if [[ ! -f $build/CMakeCache.txt ]]; then
    echo "warpbound: building in $build; the first time takes a few minutes" >&2
    options=(-G Ninja)
    if command -v ccache >/dev/null; then options+=(-DCMAKE_CXX_COMPILER_LAUNCHER=ccache); fi
  fi
  if ! {
    flock 9 # Two scripts at once must not build into the same folder.
    if [[ ! -f $build/cmake_install.cmake || $# -gt 0 ]]; then cmake -S "$root" -B "$build" "${options[@]}" "$@"; fi &&
      cmake --build "$build" --target "$target" --parallel "$(nproc)"
  } >"$log" 2>&1 9>"$build/build.lock" </dev/null; then
    tail -n 60 "$log" >&2
    echo "warpbound: the build failed; the whole log is $log" >&2
    exit 3
  fi
}
