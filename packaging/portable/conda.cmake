# Compiles for glibc 2.28, with the compiler and the libraries that dependencies.sh has installed.
set(prefix $ENV{WARPLINE_PORTABLE_PREFIX})
set(tools ${prefix}/bin/x86_64-conda-linux-gnu-)
set(CMAKE_C_COMPILER ${tools}gcc)
set(CMAKE_CXX_COMPILER ${tools}g++)
set(CMAKE_PREFIX_PATH ${prefix})
set(CMAKE_IGNORE_PREFIX_PATH / /usr /usr/local)
set(CMAKE_CXX_FLAGS_INIT "-isystem \"${prefix}/include\"")
foreach(kind EXE MODULE)
  set(CMAKE_${kind}_LINKER_FLAGS_INIT "-L\"${prefix}/lib\" -Wl,--as-needed,--gc-sections")
endforeach()

# The shared libarchive needs libxml2, and so ICU, for formats that Warpline does not read. The static one needs
# it only in sections that the linker drops.
set(LibArchive_LIBRARY ${prefix}/lib/libarchive.a CACHE FILEPATH "")
set(CMAKE_CXX_STANDARD_LIBRARIES_INIT "-lzstd -llzma -lbz2 -llz4 -lz -lcrypto")

# Where this machine keeps its CUDA Toolkit says nothing about another.
set(WARPLINE_CUPTI_FOLDER "" CACHE STRING "")
