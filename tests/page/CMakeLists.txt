find_package(nlohmann_json 3.11 REQUIRED)
cukload_add_test(page cukload_cli nlohmann_json::nlohmann_json)
