pkgbuild_module(toolkit USES archive base cache env net runner spec variant yaml)
