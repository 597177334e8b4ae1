# The compiler and the libraries of the portable builds.
channels:
  - conda-forge
  - nodefaults
dependencies:
  - gxx_linux-64=15
  - sysroot_linux-64=2.28
  - patchelf
  - pkg-config
  - cli11=2
  - eigen=5
  - elfutils
  - fmt=12
  # The other variant needs LZO, which is under the GPL.
  - libarchive=3.*=lgpl*
  - liblzma-devel
  # This build needs no ICU, which alone is as large as the package may be, and yet lets Qt have it.
  - libsqlite=3.53.4=h0737f62_102
  - libunwind=1
  - lz4-c
  - nlohmann_json=3
  - qt6-main=6.12
  - re2
  - simdjson=4.6
  - xxhash
  - zlib
