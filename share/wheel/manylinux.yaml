# The manylinux policies (PEPs 513, 571, 599 and 600), oldest first, with the figures of pypa/auditwheel 6.6.
# Each adds its libraries and symbol versions to those before it; a version stands for all older ones of its family.
# `versions` holds for both architectures, and an architecture has no policy before the first that names it.
- name: 2_5
  alias: manylinux1
  libraries:
    [ld-linux*.so.*, libc.so.6, libm.so.6, libdl.so.2, librt.so.1, libpthread.so.0, libutil.so.1, libanl.so.1,
     libnsl.so.1, libresolv.so.2, libgcc_s.so.1, libstdc++.so.6, libatomic.so.1, libz.so.1, libX11.so.6, libXext.so.6,
     libXrender.so.1, libICE.so.6, libSM.so.6, libGL.so.1, libglib-2.0.so.0, libgobject-2.0.so.0, libgthread-2.0.so.0]
  x86_64: [GLIBC_2.5, GLIBCXX_3.4.8, CXXABI_1.3.1, GCC_4.2.0]
- name: 2_12
  alias: manylinux2010
  libraries: [libexpat.so.1]
  x86_64: [GLIBC_2.12, GLIBCXX_3.4.13, CXXABI_1.3.3, GCC_4.3.0, ZLIB_1.2.2.4]
- name: 2_17
  alias: manylinux2014
  versions: [GLIBCXX_3.4.19, CXXABI_1.3.7, CXXABI_TM_1, ZLIB_1.2.5.2]
  x86_64: [GLIBC_2.17, GCC_4.8.0]
  aarch64: [GLIBC_2.18, GCC_4.7.0, LIBATOMIC_1.0]
- name: 2_24
  libraries: [libmvec.so.1]
  versions: [GLIBC_2.24, GLIBCXX_3.4.22, CXXABI_1.3.10, LIBATOMIC_1.2]
  x86_64: [CXXABI_FLOAT128]
- name: 2_26
  versions: [GLIBC_2.26]
  aarch64: [GLIBCXX_3.4.24, CXXABI_1.3.11, GCC_7.0.0]
- name: 2_27
  versions: [GLIBC_2.27, GLIBCXX_3.4.24, CXXABI_1.3.11, GCC_7.0.0, ZLIB_1.2.9]
- name: 2_28
  versions: [GLIBC_2.28]
- name: 2_31
  versions: [GLIBC_2.31, GLIBCXX_3.4.28, CXXABI_1.3.12]
- name: 2_34
  versions: [GLIBC_2.34, GLIBCXX_3.4.29, CXXABI_1.3.13]
  aarch64: [GCC_11.0]
- name: 2_35
  versions: [GLIBC_2.35, GLIBCXX_3.4.30]
  x86_64: [GCC_12.0.0]
- name: 2_36
  versions: [GLIBC_2.36, GLIBC_ABI_DT_RELR]
- name: 2_37
  versions: [ZLIB_1.2.12]
- name: 2_38
  versions: [GLIBC_2.38]
- name: 2_39
  versions: [GLIBC_2.39, GLIBCXX_3.4.33, CXXABI_1.3.15, GCC_14.0.0]
- name: 2_40
  versions: [GLIBC_2.40]
- name: 2_41
  versions: [GLIBC_2.41]
