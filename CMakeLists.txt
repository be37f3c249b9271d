cmake_minimum_required(VERSION 3.22)
project(pgchute VERSION 0.1.0 LANGUAGES C
        DESCRIPTION "Loads files from drop folders into PostgreSQL, exactly once")

if(NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "Build type" FORCE)
endif()
set(PGCHUTE_SANITIZE "" CACHE STRING "Sanitizers to build with, such as address,undefined")

set(CMAKE_C_STANDARD 17)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
add_compile_definitions(_GNU_SOURCE PGCHUTE_VERSION="${PROJECT_VERSION}")
add_compile_options(-Wall -Wextra -Wconversion -Wshadow -Wformat=2 -Wstrict-prototypes
                    -Wmissing-prototypes -Wwrite-strings -Wundef -Wvla -Werror)
if(PGCHUTE_SANITIZE)
  add_compile_options(-fsanitize=${PGCHUTE_SANITIZE} -fno-sanitize-recover=all -g)
  add_link_options(-fsanitize=${PGCHUTE_SANITIZE})
endif()

find_package(PkgConfig REQUIRED)
find_package(Threads REQUIRED)
foreach(package glib-2.0 jansson libarchive libconfig libcrypto libpq libsystemd smartcols zlib)
  pkg_check_modules(${package} REQUIRED IMPORTED_TARGET ${package})
endforeach()

# One static library per folder of lib/. What a layer may use is what it is linked with here.
function(add_layer name)
  file(GLOB sources CONFIGURE_DEPENDS lib/${name}/*.c)
  if(NOT sources)
    add_library(${name} INTERFACE)
    target_link_libraries(${name} INTERFACE base)
    return()
  endif()
  add_library(${name} STATIC ${sources})
  target_include_directories(${name} PUBLIC lib)
  target_link_libraries(${name} PUBLIC ${ARGN})
endfunction()

add_layer(base PkgConfig::glib-2.0 Threads::Threads m)
add_layer(config base PkgConfig::libconfig)
add_layer(spool base PkgConfig::libcrypto)
add_layer(read base PkgConfig::libarchive PkgConfig::zlib)
add_layer(value base)
add_layer(db base PkgConfig::libpq)
add_layer(load read value db PkgConfig::libcrypto)
include(cmake/embed_sql.cmake)

file(GLOB daemon_sources CONFIGURE_DEPENDS daemon/*.c)
if(daemon_sources)
  add_executable(pgchute ${daemon_sources})
  target_link_libraries(pgchute config spool load
                        PkgConfig::libsystemd PkgConfig::smartcols PkgConfig::jansson)
endif()

enable_testing()
add_subdirectory(tests/unit EXCLUDE_FROM_ALL)
