format: 1
toolkit: conda
host_compiler: "14"
glibc: "2.17"
