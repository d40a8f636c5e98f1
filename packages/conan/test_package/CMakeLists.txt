cmake_minimum_required(VERSION 3.18)
project(app C)

find_package(bloomwire REQUIRED)
add_executable(app main.c)
target_link_libraries(app PRIVATE bloomwire::bloomwire)
