# Builds against an installed sparsec:
#
#   cmake -S examples -B build-examples -DCMAKE_PREFIX_PATH=PREFIX
#   cmake --build build-examples
cmake_minimum_required(VERSION 3.25)
project(sparsec_examples LANGUAGES CXX)

find_package(sparsec 0.1 REQUIRED)

foreach(name IN ITEMS heat orbits)
  add_executable(${name} ${name}.cpp)
  target_link_libraries(${name} PRIVATE sparsec::sparsec)
endforeach()
