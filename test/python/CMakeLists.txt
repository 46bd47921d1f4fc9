# A library built with sanitizers cannot be loaded into an ordinary Python.
if(NOT STYLENET_SANITIZE)
  add_test(NAME test_python WORKING_DIRECTORY ${PROJECT_SOURCE_DIR} COMMAND sh -c [[
    python3 -c 'import pytest, torch' || { echo 'Skipped: python3 lacks pytest or torch'; exit 77; }
    python3 -m pytest -q -rs test/python]])
  # Beside other tests, OpenMP threads that spin would wait on each other for minutes.
  set_tests_properties(test_python PROPERTIES SKIP_RETURN_CODE 77
    ENVIRONMENT "STYLENET_BUILD=${PROJECT_BINARY_DIR};OMP_WAIT_POLICY=PASSIVE")
endif()
