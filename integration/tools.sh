# shellcheck shell=bash
# Sourced, from the checkout's root, by the scripts that need more than its own dependencies.

export CALLISTO_INTEGRATION_CACHE="${CALLISTO_INTEGRATION_CACHE:-${XDG_CACHE_HOME:-$HOME/.cache}/callisto-integration}"
mkdir -p "$CALLISTO_INTEGRATION_CACHE"

# conda_forge PREFIX PACKAGE...: installs the packages there, unless an earlier run did.
conda_forge() {
  local prefix=$1
  shift
  [[ -e "$prefix/.complete" ]] && return
  if ! command -v micromamba >/dev/null; then
    echo "error: $1 is installed with micromamba. Put micromamba on the PATH." >&2
    exit 2
  fi
  rm -rf "$prefix"
  micromamba create --quiet -y -p "$prefix" --override-channels -c conda-forge "$@"
  touch "$prefix/.complete"
}

# From here on, npm downloads no prebuilt better-sqlite3, and compiles it once for each Node.
compile_sqlite_once() {
  export npm_config_build_from_source=true JOBS=max
  export npm_config_script_shell="$PWD/integration/script-shell"
  export COMPILED_SQLITE="$CALLISTO_INTEGRATION_CACHE/better-sqlite3"
  mkdir -p "$COMPILED_SQLITE"
}
