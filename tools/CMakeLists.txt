find_package(CLI11 REQUIRED)
find_package(nlohmann_json REQUIRED)

# What the programs do, as libraries.
add_subdirectory(page)
add_subdirectory(parallel)
add_subdirectory(audio)
add_subdirectory(corpus)
add_subdirectory(listen)
add_subdirectory(report)

add_subdirectory(make_synthetic_corpus)
add_subdirectory(stylenet)
add_subdirectory(train_stylenet)

add_subdirectory(install)
add_subdirectory(python)
