# CUDA 11.8 from the non-free packages of Debian 12. The host compiler comes from conda.
ARG BASE=debian:bookworm-slim

FROM ${BASE} AS unpacked
# Math libraries to keep, separated by spaces, such as "cublas curand". Headers and link stubs are always kept.
ARG LIBRARIES=""
COPY unpack-cuda.sh /tmp/
RUN sh /tmp/unpack-cuda.sh /usr/local/cuda ${LIBRARIES}

FROM ${BASE}
# More packages of Debian, separated by spaces.
ARG PACKAGES=""
COPY install-tools.sh /tmp/
RUN sh /tmp/install-tools.sh ${PACKAGES} && rm /tmp/install-tools.sh
COPY --from=unpacked /usr/local/cuda /usr/local/cuda
ENV PATH=/usr/local/cuda/bin:/usr/local/sbin:/usr/local/bin:/usr/sbin:/usr/bin:/sbin:/bin
