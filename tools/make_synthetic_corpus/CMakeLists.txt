# A library, since the tests compose their corpora with it too.
add_library(stylenet_composer composer.cpp)
target_link_libraries(stylenet_composer PUBLIC stylenet_midi PRIVATE stylenet_train)

add_executable(make_synthetic_corpus main.cpp)
target_link_libraries(make_synthetic_corpus PRIVATE stylenet_composer stylenet_engine CLI11::CLI11)
# CLI11 is slow to optimise, and the work is done in the libraries.
target_compile_options(make_synthetic_corpus PRIVATE -O0)
