find_package(nlohmann_json REQUIRED)
find_package(PkgConfig REQUIRED)
pkg_check_modules(SQLITE REQUIRED IMPORTED_TARGET GLOBAL sqlite3>=3.35)
pkg_check_modules(SYSTEMD REQUIRED IMPORTED_TARGET GLOBAL libsystemd)

pulvinar_layer(watch PUBLIC pulvinar_serve
               PRIVATE nlohmann_json::nlohmann_json PkgConfig::SQLITE PkgConfig::SYSTEMD)
