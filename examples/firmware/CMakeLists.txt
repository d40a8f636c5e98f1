# The deny list, built with CMake. LIST and GOOD are files of keys, one a line.
#
#     cmake -B build -DCMAKE_TOOLCHAIN_FILE=board/cortex-m0.cmake -DLIST=revoked.txt -DGOOD=good.txt
cmake_minimum_required(VERSION 3.18)
project(door C)

set(LIST "" CACHE FILEPATH "The revoked badges")
set(GOOD "" CACHE FILEPATH "The badges that must never be refused")
set(BLOOMWIRE_CHECKOUT ${PROJECT_SOURCE_DIR}/../.. CACHE PATH "Bloomwire's repository")

add_executable(firmware deny_list.c board/board.c board/cortex-m.c)
target_include_directories(firmware PRIVATE board)
target_link_directories(firmware PRIVATE board)
target_link_options(firmware PRIVATE -Tcortex-m.ld -nostartfiles --specs=nano.specs)

add_subdirectory(${BLOOMWIRE_CHECKOUT} bloomwire)
target_link_libraries(firmware PRIVATE bloomwire::bloomwire)

find_program(BLOOMWIRE bloomwire)
add_custom_command(OUTPUT deny_list_data.c DEPENDS ${LIST} ${GOOD} VERBATIM
    COMMAND ${BLOOMWIRE} build ${LIST} -p 1% --kind static --never ${GOOD} -o revoked.bloom
    COMMAND ${BLOOMWIRE} emit revoked.bloom --lang c --name deny_list -o deny_list_data.c)
target_sources(firmware PRIVATE deny_list_data.c)
