# Matches Rust's targets with the CPU that a project compiles for. The compiler's own macros decide,
# so a flag may be spelled in any way.

# Sets `out` to pairs of a Rust target and the preprocessor condition under which its code links and
# runs. Of the targets that suit one CPU, the best comes first. The last, "hosted", stands for any
# other CPU under an operating system.
function(_bloomwire_conditions out)
  set(hosted "(__unix__ || __APPLE__ || _WIN32)")
  set(cortex_m "!${hosted} && __ARM_ARCH_PROFILE == 'M' && !__ARM_BIG_ENDIAN")
  set(soft "${cortex_m} && !__ARM_PCS_VFP")
  set(hard "${cortex_m} && __ARM_PCS_VFP")
  set(thumb2 "__ARM_ARCH_ISA_THUMB == 2")
  set(rv32 "!${hosted} && __riscv_xlen == 32 && !__riscv_32e")
  set(rv32imc "${rv32} && __riscv_div && __riscv_compressed")
  set(${out}
    thumbv8m.main-none-eabihf    "${hard} && ${thumb2} && __ARM_ARCH >= 8"
    thumbv8m.main-none-eabi      "${soft} && ${thumb2} && __ARM_ARCH >= 8"
    thumbv8m.base-none-eabi      "${soft} && __ARM_ARCH >= 8"
    thumbv7em-none-eabihf        "${hard} && __ARM_FEATURE_DSP"
    thumbv7em-none-eabi          "${soft} && __ARM_FEATURE_DSP"
    thumbv7m-none-eabi           "${soft} && ${thumb2}"
    thumbv6m-none-eabi           "${soft}"
    riscv32imafc-unknown-none-elf "${rv32imc} && __riscv_atomic && __riscv_float_abi_single"
    riscv32imac-unknown-none-elf "${rv32imc} && __riscv_atomic && __riscv_float_abi_soft"
    riscv32imc-unknown-none-elf  "${rv32imc} && __riscv_float_abi_soft"
    x86_64-unknown-linux-gnu     "__x86_64__"
    aarch64-unknown-linux-gnu    "__aarch64__"
    hosted                       "${hosted}"
    PARENT_SCOPE)
endfunction()

# Sets `out` to the first target that suits the CPU, among those that match `pattern`. If none does,
# it is "none"; if the compiler does not say, or no target matches, it is empty.
function(_bloomwire_first_suited out pattern)
  _bloomwire_conditions(conditions)
  set(probe "#if 0\n")
  while(conditions)
    list(GET conditions 0 target)
    list(GET conditions 1 condition)
    list(REMOVE_AT conditions 0 1)
    if(target MATCHES "${pattern}")
      string(APPEND probe "#elif ${condition}\n#error suited(${target})\n")
    endif()
  endwhile()

  set(${out} "" PARENT_SCOPE)
  if(NOT probe MATCHES "suited" OR NOT (CMAKE_C_COMPILER_LOADED OR CMAKE_CXX_COMPILER_LOADED))
    return()
  endif()
  set(folder "${CMAKE_CURRENT_BINARY_DIR}/CMakeFiles/bloomwire-cpu")
  set(source "${folder}/probe.cpp")
  if(CMAKE_C_COMPILER_LOADED)
    set(source "${folder}/probe.c")
  endif()
  file(WRITE "${source}" "${probe}#else\n#error suited(none)\n#endif\n")
  _bloomwire_cpu_flags(flags)
  try_compile(_bloomwire_probe "${folder}" "${source}" COMPILE_DEFINITIONS ${flags}
              OUTPUT_VARIABLE printed)
  unset(_bloomwire_probe CACHE)
  if(printed MATCHES "suited\\(([^)]+)\\)")
    set(${out} "${CMAKE_MATCH_1}" PARENT_SCOPE)
  endif()
endfunction()

# Sets `out` to the flags that name a CPU, from each place where a whole project can set them.
function(_bloomwire_cpu_flags out)
  set(language CXX)
  if(CMAKE_C_COMPILER_LOADED)
    set(language C)
  endif()
  string(TOUPPER "${CMAKE_BUILD_TYPE}" type)
  get_directory_property(options COMPILE_OPTIONS)
  string(REGEX MATCHALL "-m(cpu|arch|abi|float-abi|fpu)=[^ ;>\"]+|-mthumb|-m(hard|soft)-float" flags
         "${CMAKE_${language}_FLAGS} ${CMAKE_${language}_FLAGS_${type}} ${options}")
  set(${out} "${flags}" PARENT_SCOPE)
endfunction()

# Sets `out` to why the library for `target` cannot serve this project, or to nothing if it can.
function(_bloomwire_objection out target)
  set(${out} "" PARENT_SCOPE)
  _bloomwire_cpu_flags(flags)
  # A project that gives CPU flags only to single targets shows us just the compiler's default.
  if(CMAKE_CROSSCOMPILING AND target MATCHES "-none-" AND NOT flags MATCHES "-m(cpu|arch)=")
    return()
  endif()
  _bloomwire_first_suited(suited "^${target}$")
  if(suited STREQUAL "none")
    string(REPLACE ";" " " flags "${flags}")
    set(text "Bloomwire for ${target} does not suit this compiler's CPU and float flags (${flags}).")
    _bloomwire_first_suited(best "-")
    if(NOT best STREQUAL "none")
      string(APPEND text " Use the one for ${best}.")
    endif()
    set(${out} "${text}" PARENT_SCOPE)
  endif()
endfunction()

# Has programs that link `library` drop the functions that they do not call.
function(_bloomwire_drop_unused library)
  if("${CMAKE_C_COMPILER_ID};${CMAKE_CXX_COMPILER_ID}" MATCHES "(^|;)(GNU|Clang)")
    set_property(TARGET ${library} APPEND PROPERTY INTERFACE_LINK_OPTIONS "LINKER:--gc-sections")
  endif()
endfunction()
