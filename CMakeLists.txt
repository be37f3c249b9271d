cmake_minimum_required(VERSION 3.22)
project(pgchute VERSION 0.2.0 LANGUAGES C
        DESCRIPTION "Loads files from drop folders into PostgreSQL, exactly once")

set(CMAKE_C_STANDARD 17)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
add_compile_definitions(_GNU_SOURCE PGCHUTE_VERSION="${PROJECT_VERSION}")
include(cmake/flags.cmake)

find_package(PkgConfig REQUIRED)
find_package(Threads REQUIRED)
foreach(package expat glib-2.0 jansson libarchive libconfig libcrypto liblzma libpq libsystemd
                smartcols zlib)
  pkg_check_modules(${package} REQUIRED IMPORTED_TARGET ${package})
endforeach()

include(cmake/embed_sql.cmake)

# One static library per folder of lib/. What a layer may use is what it is linked with here.
function(add_layer name)
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS lib/${name}/*.c)
  add_library(${name} STATIC ${sources})
  target_include_directories(${name} PUBLIC lib)
  target_link_libraries(${name} PUBLIC ${ARGN})
  embed_sql(${name})
endfunction()

add_layer(base PkgConfig::glib-2.0 Threads::Threads m)
add_layer(model base)
add_layer(value model)
add_layer(config value PkgConfig::libconfig)
add_layer(spool model)
add_layer(input model PkgConfig::libarchive PkgConfig::liblzma PkgConfig::zlib)
# Only librnp's headers: lib/input/rnp.c loads the library when it is needed.
pkg_check_modules(librnp REQUIRED librnp>=0.15)
target_include_directories(input SYSTEM PRIVATE ${librnp_INCLUDE_DIRS})
add_layer(format input PkgConfig::expat PkgConfig::jansson)
add_layer(db model PkgConfig::libpq)
add_layer(mapping format value db)
add_layer(write mapping)
add_layer(ledger db PkgConfig::libcrypto)
add_layer(load write ledger)
add_layer(infer mapping config)
add_layer(admin load spool infer)
add_layer(ssis config format)

file(GLOB_RECURSE daemon_sources CONFIGURE_DEPENDS daemon/*.c)
add_executable(pgchute ${daemon_sources})
target_include_directories(pgchute PRIVATE daemon)
target_link_libraries(pgchute admin ssis
                      PkgConfig::libsystemd PkgConfig::smartcols PkgConfig::jansson)

enable_testing()
add_subdirectory(tests/unit EXCLUDE_FROM_ALL)

# The tests build this themselves. It is here for the compiler's warnings and for clang-tidy.
add_library(inject MODULE EXCLUDE_FROM_ALL tests/e2e/harness/inject.c)

# Each tests/bench/NAME.c is the program bench_NAME, and each tests/fuzz/fuzz_NAME.c is fuzz_NAME.
add_custom_target(bench-programs)
file(GLOB bench_sources CONFIGURE_DEPENDS tests/bench/*.c)
foreach(source ${bench_sources})
  get_filename_component(name ${source} NAME_WE)
  add_executable(bench_${name} EXCLUDE_FROM_ALL ${source})
  target_link_libraries(bench_${name} format value)
  add_dependencies(bench-programs bench_${name})
endforeach()

add_custom_target(fuzzers)
file(GLOB fuzz_sources CONFIGURE_DEPENDS tests/fuzz/fuzz_*.c)
foreach(source ${fuzz_sources})
  get_filename_component(name ${source} NAME_WE)
  add_executable(${name} EXCLUDE_FROM_ALL ${source})
  target_link_libraries(${name} ssis)
  target_link_options(${name} PRIVATE -fsanitize=fuzzer)
  add_dependencies(fuzzers ${name})
endforeach()

include(cmake/install.cmake)
option(PGCHUTE_PACKAGE "Build the Debian package" OFF)
if(PGCHUTE_PACKAGE)
  include(cmake/package.cmake)
endif()
