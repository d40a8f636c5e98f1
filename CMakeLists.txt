# Builds libbloomwire with Cargo, for projects that use FetchContent or add_subdirectory. They link
# with bloomwire::bloomwire. See docs/languages/c.md, and docs/guides/embedded.md for bare metal.

cmake_minimum_required(VERSION 3.18...3.31)
project(bloomwire LANGUAGES C)
include(cmake/bloomwire-cpu.cmake)

if(NOT CMAKE_HOST_UNIX OR WIN32)
  message(FATAL_ERROR "This file builds Bloomwire on Unix systems, for them or for bare metal. "
                      "Elsewhere, use find_package(bloomwire) with an archive from `cargo xtask dist`.")
endif()

find_program(BLOOMWIRE_CARGO cargo HINTS ENV CARGO_HOME "$ENV{HOME}/.cargo" PATH_SUFFIXES bin
             NO_CMAKE_FIND_ROOT_PATH REQUIRED)
set(BLOOMWIRE_RUST_TARGET "" CACHE STRING "Rust's name for the target, if it is not this machine")
set(BLOOMWIRE_TARGET_DIR "${PROJECT_BINARY_DIR}/cargo" CACHE PATH "Cargo's build folder")

set(target "${BLOOMWIRE_RUST_TARGET}")
if(target)
  _bloomwire_objection(objection "${target}")
  if(objection)
    message(FATAL_ERROR "${objection}")
  endif()
else()
  # The compiler decides, since toolchain files for bare metal may set UNIX, as the Pico SDK's does.
  _bloomwire_first_suited(target "-none-|^hosted$")
endif()

if(target STREQUAL "hosted" AND CMAKE_CROSSCOMPILING)
  message(FATAL_ERROR "Set BLOOMWIRE_RUST_TARGET, such as aarch64-unknown-linux-gnu.")
elseif(target STREQUAL "hosted" OR (NOT target AND NOT CMAKE_CROSSCOMPILING))
  execute_process(COMMAND "${BLOOMWIRE_CARGO}" --version --verbose OUTPUT_VARIABLE about)
  if(NOT about MATCHES "host: ([^\n]+)")
    message(FATAL_ERROR "${BLOOMWIRE_CARGO} does not run: install a Rust toolchain.")
  endif()
  set(target "${CMAKE_MATCH_1}")
elseif(NOT target OR target STREQUAL "none")
  message(FATAL_ERROR "Bloomwire knows no Rust target for this CPU and its float flags. Give "
                      "-mcpu or -march in the toolchain file, or set BLOOMWIRE_RUST_TARGET. "
                      "A CPU that Rust does not reach can use include/bloomwire_inline.h.")
endif()
message(STATUS "Bloomwire's Rust target: ${target}")

add_library(bloomwire INTERFACE)
add_library(bloomwire::bloomwire ALIAS bloomwire)
target_include_directories(bloomwire INTERFACE include bindings/cpp)

if(target MATCHES "-none-")
  include(cmake/rust-core.cmake)
  _bloomwire_cargo_for(cargo "${target}")
  _bloomwire_drop_unused(bloomwire)
  set(system bare-metal)
  set(profile small)
  set(features --no-default-features)
  set(system_libs "")
else()
  set(cargo "${BLOOMWIRE_CARGO}")
  set(system hosted)
  set(profile lib)
  set(features "")
  set(system_libs -pthread ${CMAKE_DL_LIBS} m)
endif()

# This runs in every build, and Cargo decides whether there is work to do.
set(archive "${BLOOMWIRE_TARGET_DIR}/${target}/${profile}/libbloomwire_lib.a")
add_custom_target(bloomwire_cargo
  COMMAND ${cargo} rustc --locked --package bloomwire-lib ${features} --profile ${profile}
          --crate-type staticlib --target "${target}" --target-dir "${BLOOMWIRE_TARGET_DIR}"
  BYPRODUCTS "${archive}"
  WORKING_DIRECTORY "${PROJECT_SOURCE_DIR}"
  USES_TERMINAL VERBATIM)
add_dependencies(bloomwire bloomwire_cargo)

if(system STREQUAL "bare-metal" OR CMAKE_EXECUTABLE_FORMAT STREQUAL "ELF")
  set(sealed "${PROJECT_BINARY_DIR}/libbloomwire.a")
  add_custom_command(OUTPUT "${sealed}"
    COMMAND sh "${PROJECT_SOURCE_DIR}/cmake/seal.sh" ${system} "${archive}" "${sealed}"
            "${CMAKE_LINKER}" "${CMAKE_OBJCOPY}" "${CMAKE_AR}"
    DEPENDS bloomwire_cargo "${archive}" include/bloomwire.h cmake/seal.sh
    VERBATIM)
  add_custom_target(bloomwire_archive ALL DEPENDS "${sealed}")
  add_dependencies(bloomwire bloomwire_archive)
  set(archive "${sealed}")
endif()

target_link_libraries(bloomwire INTERFACE "${archive}" ${system_libs})
