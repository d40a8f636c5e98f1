# Sets `out` to the command that starts Cargo for a bare-metal `target`. If the target is not
# installed, that command builds Rust's `core` from source.
function(_bloomwire_cargo_for out target)
  get_filename_component(beside "${BLOOMWIRE_CARGO}" DIRECTORY)
  find_program(BLOOMWIRE_RUSTC rustc HINTS "${beside}" NO_CMAKE_FIND_ROOT_PATH REQUIRED)
  execute_process(COMMAND "${BLOOMWIRE_RUSTC}" --print sysroot OUTPUT_VARIABLE sysroot
                  OUTPUT_STRIP_TRAILING_WHITESPACE WORKING_DIRECTORY "${PROJECT_SOURCE_DIR}")
  if(EXISTS "${sysroot}/lib/rustlib/${target}")
    set(${out} "${BLOOMWIRE_CARGO}" PARENT_SCOPE)
    return()
  endif()

  # rustup's rust-src component, or the copy that `cargo xtask firmware` installs.
  find_path(BLOOMWIRE_RUST_SOURCE core/Cargo.toml
            PATHS "${sysroot}" ENV __CARGO_TESTS_ONLY_SRC_ROOT "$ENV{BLOOMWIRE_TOOLS}/rust-src"
                  "$ENV{HOME}/.cache/bloomwire-tools/rust-src"
            PATH_SUFFIXES lib/rustlib/src/rust/library NO_DEFAULT_PATH NO_CMAKE_FIND_ROOT_PATH
            DOC "The source of Rust's standard crates, for a target that is not installed")
  if(NOT BLOOMWIRE_RUST_SOURCE)
    message(FATAL_ERROR "Rust cannot build for this CPU yet: run `rustup target add ${target}`.")
  endif()
  set(${out} "${CMAKE_COMMAND}" -E env RUSTC_BOOTSTRAP=1
      "__CARGO_TESTS_ONLY_SRC_ROOT=${BLOOMWIRE_RUST_SOURCE}" "${BLOOMWIRE_CARGO}" -Zbuild-std=core
      PARENT_SCOPE)
endfunction()
