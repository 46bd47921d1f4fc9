add_library(stylenet_model
  architecture.cpp
  learner.cpp
  model_file.cpp
  perform.cpp
  predictor.cpp
  pretrained.cpp
  score.cpp
  steering.cpp
  stylenet.cpp)
target_link_libraries(stylenet_model PUBLIC stylenet_engine stylenet_midi)

# Where pretrained.cpp looks, in the build tree.
configure_file(pretrained/model.safetensors
               ${PROJECT_BINARY_DIR}/share/stylenet/model.safetensors COPYONLY)
