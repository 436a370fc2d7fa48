get_property(modules GLOBAL PROPERTY pkgbuild_modules)
pkgbuild_module(cli USES ${modules} LIBRARIES CLI11::CLI11)

# Nothing refers to the commands: they register themselves.
add_executable(pkgbuild main.cpp)
# The loader looks for each symbol in this order, and most are in these three libraries.
target_link_libraries(pkgbuild PRIVATE mamba::libmamba-dyn stdc++ OpenSSL::Crypto)
target_link_libraries(pkgbuild PRIVATE "$<LINK_LIBRARY:WHOLE_ARCHIVE,pkgbuild_cli>")
# The build id tells cached results of one pkgbuild from those of another.
target_link_options(pkgbuild PRIVATE LINKER:--build-id)
set_target_properties(pkgbuild PROPERTIES RUNTIME_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/bin")
add_dependencies(pkgbuild launcher)
install(TARGETS pkgbuild)

set(completion "${PROJECT_SOURCE_DIR}/share/completion/pkgbuild")
install(FILES "${completion}.bash" DESTINATION share/bash-completion/completions RENAME pkgbuild)
install(FILES "${completion}.fish" DESTINATION share/fish/vendor_completions.d)
install(FILES "${completion}.zsh" DESTINATION share/zsh/site-functions RENAME _pkgbuild)
