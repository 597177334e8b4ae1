#!/usr/bin/env bash
# Cross-compiles what Warpline needs on Windows, from Debian's source packages, into CACHE/prefix.
# Each step leaves a mark in CACHE/done and is not taken again. Remove CACHE to start afresh.
# usage: dependencies.sh CACHE [STEP...]
set -euo pipefail

here=$(cd "$(dirname "${BASH_SOURCE[0]}")" && pwd)
mkdir -p "$1"
cache=$(cd "$1" && pwd)
shift
prefix=$cache/prefix
export WARPLINE_WINDOWS_PREFIX=$prefix
mkdir -p "$cache"/{apt/lists/partial,src,done} "$prefix"/{bin,include,lib/cmake,share/licenses}

# The system's own lists of packages stay as they are.
private_apt() {
  apt-get -qq -o Dir::Etc::SourceList="$cache/apt/sources.list" -o Dir::Etc::SourceParts=- \
    -o Dir::State::Lists="$cache/apt/lists" -o Dir::Cache="$cache/apt" -o APT::Sandbox::User="$(id -un)" "$@"
}

# Unpacks source packages, with Debian's patches, to CACHE/src/NAME.
fetch() {
  local name
  if [[ ! -e $cache/done/lists ]]; then
    echo "deb-src [signed-by=/usr/share/keyrings/debian-archive-keyring.gpg] http://deb.debian.org/debian" \
      "$(. /etc/os-release && echo "$VERSION_CODENAME") main" >"$cache/apt/sources.list"
    private_apt update
    touch "$cache/done/lists"
  fi
  for name; do
    [[ ! -e $cache/src/$name/debian/copyright ]] || continue
    (cd "$cache/src" && private_apt source --only-source --download-only "$name" && dpkg-source -q -x "${name}"_*.dsc "$name")
    cp "$cache/src/$name/debian/copyright" "$prefix/share/licenses/$name.txt"
  done
}

# build NAME FOLDER [OPTION...]
build() {
  cmake -S "$2" -B "$cache/build/$1" -G Ninja --toolchain "$here/mingw.cmake" --log-level=WARNING -Wno-dev \
    -DCMAKE_BUILD_TYPE=Release -DCMAKE_INSTALL_PREFIX="$prefix" -DCMAKE_INSTALL_MESSAGE=NEVER "${@:3}"
  cmake --build "$cache/build/$1" --parallel "$(nproc)"
  cmake --install "$cache/build/$1" --strip
}

step_qt() {
  fetch qt6-base
  local unused=(network sql dbus xml concurrent printsupport opengl vulkan tabletevent jpeg gif ico zstd icu glib
    graphicsview mdiarea wizard calendarwidget datetimeedit lcdnumber dial columnview undoview textodfwriter pdf direct2d
    directwrite3 sessionmanager systemtrayicon movie system_zlib pkg_config)
  unused=("${unused[@]/#/-DFEATURE_}")
  build qt "$cache/src/qt6-base" -DQT_BUILD_EXAMPLES=OFF -DQT_BUILD_TESTS=OFF -DINPUT_opengl=no "${unused[@]/%/=OFF}"
}

step_c_libraries() {
  fetch zlib bzip2 lz4 libzstd sqlite3 libiberty
  # SQLite's one large file is made by its own build, which runs on this machine.
  mkdir -p "$cache/build/sqlite"
  (cd "$cache/build/sqlite" && "$cache/src/sqlite3/configure" --quiet && make --silent sqlite3.c)
  build c-libraries "$here/c_libraries" -DSOURCES="$cache/src" -DSQLITE="$cache/build/sqlite"
}

step_libarchive() {
  fetch xz-utils libarchive
  build xz "$cache/src/xz-utils" -DBUILD_SHARED_LIBS=OFF -DBUILD_TESTING=OFF
  local unused=(TEST TAR CPIO CAT OPENSSL CNG LIBB2 LIBXML2 EXPAT PCREPOSIX ICONV ACL XATTR WERROR)
  unused=("${unused[@]/#/-DENABLE_}")
  # MinGW's C library has no UTF-8 locale, so the names of members go by the program's code page, which is UTF-8.
  sed -i 's/return (CP_C_LOCALE);/return (GetACP());/' "$cache/src/libarchive/libarchive/archive_string.c"
  # It would run a program to learn whether zlib has the calling convention of Windows, which it has not.
  build libarchive "$cache/src/libarchive" "${unused[@]/%/=OFF}" -DCMAKE_CROSSCOMPILING_EMULATOR=false
}

step_cpp_libraries() {
  fetch re2 fmtlib simdjson
  # Debian leaves out the generated tables.
  make --silent -C "$cache/src/re2" REBUILD_TABLES=1 re2/{perl_groups,unicode_casefold,unicode_groups}.cc
  build re2 "$cache/src/re2" -DRE2_BUILD_TESTING=OFF
  sed "s|@includedir@|$prefix/include|; s|@libdir@|$prefix/lib|" "$cache/src/re2/re2.pc" >"$prefix/lib/pkgconfig/re2.pc"
  build fmt "$cache/src/fmtlib" -DFMT_TEST=OFF -DFMT_DOC=OFF
  # On Windows, GCC does not align the stack for AVX.
  build simdjson "$cache/src/simdjson" -DBUILD_SHARED_LIBS=OFF -DCMAKE_CXX_FLAGS=-Wa,-muse-unaligned-vector-move
}

# These are the same for every system, so they come from this machine's packages.
step_headers() {
  local package
  for package in libcli11-dev nlohmann-json3-dev libeigen3-dev libxxhash-dev libprotozero-dev libstb-dev catch2; do
    dpkg --listfiles "$package" | sed -nE 's,^/usr/((include|lib/cmake|share/cmake|share/eigen3)/),\1,p' |
      tar -C /usr --no-recursion -T - -c | tar -C "$prefix" -x
    [[ $package == catch2 ]] || cp "/usr/share/doc/$package/copyright" "$prefix/share/licenses/${package%-dev}.txt"
  done
  # Catch2's package insists on a library with main(), which the tests do not use.
  x86_64-w64-mingw32-ar rc "$prefix/lib/libCatch2WithMain.a"
  # GCC 12.2 writes a path as UTF-8, but reads each byte of one as a character. Later releases read UTF-8 too.
  mkdir -p "$prefix/include/bits"
  sed 's/_UCvt : std::codecvt<wchar_t, char, std::mbstate_t>/_UCvt : std::codecvt_utf8_utf16<wchar_t>/' \
    "$(x86_64-w64-mingw32-g++-posix -print-file-name=include)/c++/bits/fs_path.h" >"$prefix/include/bits/fs_path.h"
}

step_runtime() {
  local library
  for library in libgcc_s_seh-1.dll libstdc++-6.dll libwinpthread-1.dll; do
    x86_64-w64-mingw32-strip -o "$prefix/bin/$library" "$(x86_64-w64-mingw32-g++-posix -print-file-name=$library)"
  done
  cp /usr/share/doc/gcc-mingw-w64-base/copyright "$prefix/share/licenses/gcc.txt"
  cp /usr/share/doc/mingw-w64-common/copyright "$prefix/share/licenses/mingw-w64.txt"
  mkdir -p "$prefix/share/fonts"
  cp /usr/share/fonts/opentype/inter/Inter-{Regular,Medium,SemiBold,Bold,Italic}.otf "$prefix/share/fonts"
  cp /usr/share/doc/fonts-inter/copyright "$prefix/share/licenses/inter.txt"
  # Debian's notices refer to these in place of repeating them.
  cp /usr/share/common-licenses/{Apache-2.0,GPL-2,GPL-3,LGPL-2,LGPL-2.1,LGPL-3,MPL-2.0} "$prefix/share/licenses"
}

(($#)) || set -- qt c_libraries libarchive cpp_libraries headers runtime
for step; do
  [[ ! -e $cache/done/$step ]] || continue
  echo "Preparing for Windows: $step" >&2
  "step_$step"
  touch "$cache/done/$step"
done
