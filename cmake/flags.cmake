# Warnings, optimisation, hardening and sanitizers.
if(NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "Build type" FORCE)
endif()
set(PGCHUTE_SANITIZE "" CACHE STRING "Sanitizers to build with, such as address,undefined")
option(PGCHUTE_WERROR "Treat compiler warnings as errors" OFF)
option(PGCHUTE_LTO "Optimise a release at link time" ON)

add_compile_options(-Wall -Wextra -Wconversion -Wshadow -Wformat=2 -Wstrict-prototypes
                    -Wmissing-prototypes -Wwrite-strings -Wundef -Wvla
                    -Wno-missing-field-initializers $<$<BOOL:${PGCHUTE_WERROR}>:-Werror>)
# GLib warns of anything that is newer than Ubuntu 22.04's version.
add_compile_definitions(GLIB_VERSION_MIN_REQUIRED=GLIB_VERSION_2_72
                        GLIB_VERSION_MAX_ALLOWED=GLIB_VERSION_2_72)
# clang does not count a variable's cleanup as a use of it.
add_compile_options($<$<C_COMPILER_ID:Clang>:-Wno-unused-variable>)

add_compile_options(-fPIE -fvisibility=hidden -fstack-protector-strong -fstack-clash-protection)
add_link_options(-pie LINKER:--as-needed,-z,relro,-z,now)

if(PGCHUTE_SANITIZE)
  add_compile_options(-fsanitize=${PGCHUTE_SANITIZE} -fno-sanitize-recover=all -O1 -g1
                      -fno-omit-frame-pointer)
  add_link_options(-fsanitize=${PGCHUTE_SANITIZE})
elseif(NOT CMAKE_BUILD_TYPE STREQUAL Debug)
  add_compile_options(-U_FORTIFY_SOURCE -D_FORTIFY_SOURCE=2)
  if(PGCHUTE_LTO)
    include(CheckIPOSupported)
    check_ipo_supported(RESULT CMAKE_INTERPROCEDURAL_OPTIMIZATION)
  endif()
endif()
