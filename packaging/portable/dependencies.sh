#!/usr/bin/env bash
# Installs the compiler and the libraries of the portable builds into PREFIX, unless they are there already.
# usage: dependencies.sh PREFIX
set -euo pipefail

here=$(cd "$(dirname "${BASH_SOURCE[0]}")" && pwd)
prefix=$1

if ! cmp -s "$here/environment.yml" "$prefix/environment.yml"; then
  echo "Installing from conda-forge into $prefix" >&2
  micromamba create --quiet --yes --prefix "$prefix" --file "$here/environment.yml" >&2
  cp "$here/environment.yml" "$prefix"
fi

# conda-forge lacks these three. Two are only headers, and the demangler in libiberty needs nothing of a newer glibc.
cp -rp /usr/include/protozero /usr/include/stb /usr/include/libiberty "$prefix/include"
cp -p /usr/lib/x86_64-linux-gnu/libiberty.a "$prefix/lib"
