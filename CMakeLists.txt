# Builds libbloomwire with Cargo, for projects that use FetchContent or add_subdirectory. They link
# with bloomwire::bloomwire. See docs/c.md.

cmake_minimum_required(VERSION 3.18...3.31)
project(bloomwire LANGUAGES C)

if(NOT UNIX)
  message(FATAL_ERROR "This file builds Bloomwire for Unix systems. For firmware, use "
                      "find_package(bloomwire) with an archive from `cargo xtask dist`.")
endif()

find_program(BLOOMWIRE_CARGO cargo HINTS ENV CARGO_HOME "$ENV{HOME}/.cargo" PATH_SUFFIXES bin
             NO_CMAKE_FIND_ROOT_PATH REQUIRED)
set(BLOOMWIRE_RUST_TARGET "" CACHE STRING "Rust's name for the target, if it is not this machine")
set(BLOOMWIRE_TARGET_DIR "${PROJECT_BINARY_DIR}/cargo" CACHE PATH "Cargo's build folder")

set(target "${BLOOMWIRE_RUST_TARGET}")
if(NOT target)
  if(CMAKE_CROSSCOMPILING)
    message(FATAL_ERROR "Set BLOOMWIRE_RUST_TARGET, such as aarch64-unknown-linux-gnu.")
  endif()
  execute_process(COMMAND "${BLOOMWIRE_CARGO}" --version --verbose OUTPUT_VARIABLE about)
  if(NOT about MATCHES "host: ([^\n]+)")
    message(FATAL_ERROR "${BLOOMWIRE_CARGO} does not run: install a Rust toolchain.")
  endif()
  set(target "${CMAKE_MATCH_1}")
endif()

# This runs in every build, and Cargo decides whether there is work to do.
set(archive "${BLOOMWIRE_TARGET_DIR}/${target}/lib/libbloomwire_lib.a")
add_custom_target(bloomwire_cargo
  COMMAND "${BLOOMWIRE_CARGO}" rustc --locked --package bloomwire-lib --profile lib
          --crate-type staticlib --target "${target}" --target-dir "${BLOOMWIRE_TARGET_DIR}"
  BYPRODUCTS "${archive}"
  WORKING_DIRECTORY "${PROJECT_SOURCE_DIR}"
  USES_TERMINAL VERBATIM)

add_library(bloomwire INTERFACE)
add_library(bloomwire::bloomwire ALIAS bloomwire)
add_dependencies(bloomwire bloomwire_cargo)

# The steps of `seal` in crates/xtask/src/library.rs: they leave only the header's functions global.
if(CMAKE_EXECUTABLE_FORMAT STREQUAL "ELF")
  set(header "${PROJECT_SOURCE_DIR}/include/bloomwire.h")
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS "${header}")
  file(READ "${header}" declarations)
  string(REGEX MATCHALL "[ *]bloomwire_[a-z0-9_]+\\(" roots "${declarations}")
  list(TRANSFORM roots REPLACE "^.(.+).$" "--undefined=\\1")

  set(sealed "${PROJECT_BINARY_DIR}/libbloomwire.a")
  add_custom_command(OUTPUT "${sealed}"
    COMMAND "${CMAKE_LINKER}" -r --gc-sections ${roots} "${archive}" -o bloomwire.o
    COMMAND "${CMAKE_OBJCOPY}" -R .group -R .llvmbc -R .llvmcmd --strip-debug
            -w -G "bloomwire_*" bloomwire.o
    COMMAND "${CMAKE_AR}" rcsD "${sealed}" bloomwire.o
    DEPENDS bloomwire_cargo "${archive}"
    VERBATIM)
  add_custom_target(bloomwire_archive DEPENDS "${sealed}")
  add_dependencies(bloomwire bloomwire_archive)
  set(archive "${sealed}")
endif()

target_include_directories(bloomwire INTERFACE include bindings/cpp)
target_link_libraries(bloomwire INTERFACE "${archive}" -pthread ${CMAKE_DL_LIBS} m)
