find_package(tomlplusplus REQUIRED)

pulvinar_layer(options PUBLIC pulvinar_engine PRIVATE tomlplusplus::tomlplusplus)
