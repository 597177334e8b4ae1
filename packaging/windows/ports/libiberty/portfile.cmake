vcpkg_check_linkage(ONLY_STATIC_LIBRARY)
vcpkg_download_distfile(archive
  URLS https://deb.debian.org/debian/pool/main/libi/libiberty/libiberty_20230104.orig.tar.xz
  FILENAME libiberty_20230104.orig.tar.xz
  SHA512 3a2f2debf63d57c7f8ea98f8a5b9f109b975b607af702f8324f0a57a2c0370284a04c80a31856c48426f8f1cfb57b114db75a1bf8d7ab914574ad4b357eb9525)
vcpkg_extract_source_archive(source ARCHIVE "${archive}")
vcpkg_cmake_configure(SOURCE_PATH "${CMAKE_CURRENT_LIST_DIR}" OPTIONS "-DIBERTY=${source}")
vcpkg_cmake_install()
file(REMOVE_RECURSE "${CURRENT_PACKAGES_DIR}/debug/include")
# The demangler has a license of its own, at the top of its file.
file(READ "${source}/libiberty/cp-demangle.c" notice LIMIT 1600)
file(WRITE "${CURRENT_PACKAGES_DIR}/share/${PORT}/copyright" "${notice}")
