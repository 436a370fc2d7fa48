#!/bin/sh
# Lays out Debian's CUDA packages as NVIDIA does, in the folder $1. The other arguments name math libraries to keep,
# such as cublas. Installing the packages instead would take 5.4 GB and bring a driver.
set -eu
home=$1
shift

sed -i '/^deb /s/ main/ main non-free/' /etc/apt/sources.list 2> /dev/null ||
  sed -i '/^Components:/s/$/ non-free/' /etc/apt/sources.list.d/*.sources
apt-get update
cd "$(mktemp -d)"
apt-get download nvidia-cuda-toolkit nvidia-cuda-dev libcudart11.0 libnvvm4 libcu++-dev libcub-dev libthrust-dev
for library in "$@"; do
  apt-get download "?and(?name(^lib${library}[a-z]*[0-9.]+$),?source-package(nvidia-cuda-toolkit))"
done
for package in *.deb; do
  dpkg-deb --extract "$package" root
done

cd root/usr
libraries=lib/$(uname -m)-linux-gnu
mkdir -p "$home/bin" "$home/lib64" "$home/nvvm/bin"
mv include "$home/"
mv lib/nvidia-cuda-toolkit/bin/nvcc lib/nvidia-cuda-toolkit/bin/crt "$home/bin/"
for program in __nvcc_device_query bin2c cudafe++ cuobjdump fatbinary nvlink nvprune ptxas; do
  mv "bin/$program" "$home/bin/"
done
mv lib/nvidia-cuda-toolkit/bin/cicc "$home/nvvm/bin/"
mv lib/nvidia-cuda-toolkit/libdevice "$home/nvvm/"
mv "$libraries/stubs" "$home/lib64/"
for library in cudart cudadevrt culibos "$@"; do
  mv "$libraries/lib$library"* "$home/lib64/"
done

cat > "$home/bin/nvcc.profile" << 'PROFILE'
TOP = $(_HERE_)/..
NVVMIR_LIBRARY_DIR = $(TOP)/nvvm/libdevice
PATH += $(TOP)/nvvm/bin:$(_HERE_):
INCLUDES += "-I$(TOP)/include" $(_SPACE_)
LIBRARIES =+ $(_SPACE_) "-L$(TOP)/lib64/stubs" "-L$(TOP)/lib64"
PROFILE
