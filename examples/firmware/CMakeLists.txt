# The deny list for a Cortex-M0, built with CMake. LIST is a file of keys, one a line.
cmake_minimum_required(VERSION 3.16)

# Your project's toolchain file has lines like these already.
set(CMAKE_SYSTEM_NAME Generic)
set(CMAKE_C_COMPILER arm-none-eabi-gcc)
set(CMAKE_C_FLAGS_INIT "-mcpu=cortex-m0 -mthumb -Os")
set(CMAKE_TRY_COMPILE_TARGET_TYPE STATIC_LIBRARY)
project(door C)

set(LIST "" CACHE FILEPATH "The revoked badges")
set(BLOOMWIRE_INCLUDE ${PROJECT_SOURCE_DIR}/../../include CACHE PATH "The folder of bloomwire.h")
set(BLOOMWIRE_ARCHIVE ${PROJECT_SOURCE_DIR}/../../target/xtask/firmware/cortex-m0/libbloomwire.a
    CACHE FILEPATH "The archive for this CPU")

add_executable(firmware deny_list.c board/board.c board/cortex-m.c)
target_include_directories(firmware PRIVATE board)
target_link_directories(firmware PRIVATE board)
target_link_options(firmware PRIVATE -Tcortex-m.ld -nostartfiles --specs=nano.specs)

target_include_directories(firmware PRIVATE ${BLOOMWIRE_INCLUDE})
target_link_libraries(firmware PRIVATE ${BLOOMWIRE_ARCHIVE} -Wl,--gc-sections)

find_program(BLOOMWIRE bloomwire)
add_custom_command(OUTPUT deny_list_data.c DEPENDS ${LIST} VERBATIM
    COMMAND ${BLOOMWIRE} build ${LIST} -p 1% --kind blocked -o revoked.bloom
    COMMAND ${BLOOMWIRE} emit revoked.bloom --lang c --name deny_list -o deny_list_data.c)
target_sources(firmware PRIVATE deny_list_data.c)
