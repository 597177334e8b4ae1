# The demangler of libiberty, without the rest, which takes a Unix shell to build. IBERTY is its source folder.
cmake_minimum_required(VERSION 3.22)
project(Demangler LANGUAGES C)

add_library(iberty STATIC ${IBERTY}/libiberty/cp-demangle.c)
target_include_directories(iberty PRIVATE ${IBERTY}/include)
target_compile_definitions(iberty PRIVATE HAVE_STDLIB_H HAVE_STRING_H HAVE_LIMITS_H)
# It finds alloca() only where Unix has it.
target_precompile_headers(iberty PRIVATE <malloc.h>)
install(TARGETS iberty)
install(FILES ${IBERTY}/include/ansidecl.h ${IBERTY}/include/demangle.h ${IBERTY}/include/libiberty.h
  DESTINATION include/libiberty)
