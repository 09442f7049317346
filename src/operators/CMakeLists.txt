pulvinar_layer(operators PUBLIC pulvinar_models)

# For bench/operators.py, which builds it.
add_executable(operator_rate EXCLUDE_FROM_ALL ${PROJECT_SOURCE_DIR}/bench/operator_rate.cpp)
target_link_libraries(operator_rate PRIVATE pulvinar_operators)
