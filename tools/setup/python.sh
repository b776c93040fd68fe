# Chooses the Python that the package is built and tested with. No framework is installed.

has_python_tools() {
  "$1" -c 'import importlib.util as u, sys; sys.exit(not all(map(u.find_spec, sys.argv[1:])))' \
    nanobind scikit_build_core pytest numpy pip 2>/dev/null
}

# The user's own python3 comes first, because the GPU's tests use the frameworks that it has.
provide_python() {
  local python
  python=$(command -v python3 || true)
  if ! has_python_tools "$python"; then
    python=$venv/bin/python
    has_python_tools "$python" || {
      say "installing from PyPI into .deps: nanobind, scikit-build-core, pytest and NumPy"
      pip_install nanobind scikit-build-core pytest numpy
    }
  fi
  [[ -e $("$python" -c 'import sysconfig; print(sysconfig.get_path("include"))')/Python.h ]] || apt_install python3-dev
  configure
  [[ $(cmake_cache_value CUKLOAD_PYTHON) == "$python" ]] || cmake "$build" -DCUKLOAD_PYTHON="$python" >/dev/null
}
