find_package(tomlplusplus REQUIRED)

pulvinar_layer(options PUBLIC pulvinar_operators PRIVATE tomlplusplus::tomlplusplus)
