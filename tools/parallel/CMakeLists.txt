find_package(Threads REQUIRED)

add_library(stylenet_parallel crew.cpp side_by_side.cpp)
target_link_libraries(stylenet_parallel PUBLIC stylenet_kernels Threads::Threads)
